"""Django's PostgreSQL back end, quicker to recover when the server restarts."""

from typing import Any

import psycopg
from django.db.backends.postgresql import base
from psycopg_pool import ConnectionPool, PoolTimeout


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection:
        connection = super().get_new_connection(conn_params)
        if self.pool and not _passes_check(self.pool, connection):
            return super().get_new_connection(conn_params)
        return connection

    def answers_within(self, seconds: float) -> bool:
        assert self.pool
        self.pool.open()
        for _ in range(2):
            try:
                connection = self.pool.getconn(seconds)
            except PoolTimeout:
                break
            if _passes_check(self.pool, connection):
                self.pool.putconn(connection)
                return True
        return False


def _passes_check(pool: ConnectionPool, connection: psycopg.Connection) -> bool:
    """One dead connection means that all are. CONN_HEALTH_CHECKS would wait twice as long after each."""
    try:
        pool.check_connection(connection)
    except psycopg.OperationalError:
        pool.putconn(connection)
        pool.drain()
        return False
    return True
