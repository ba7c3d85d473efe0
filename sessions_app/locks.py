from collections.abc import Iterable
from uuid import UUID

from django.db import connection


def lock(ids: Iterable[UUID]) -> None:
    """Hold these until the transaction ends. Whoever changes a session's projections locks its id first.

    They are advisory locks because the rows may not exist yet, and sorted so that writers cannot deadlock.
    """
    keys = sorted({int.from_bytes(id.bytes[8:], signed=True) for id in ids})
    if keys:
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(pg_advisory_xact_lock(key)) FROM unnest(%s::bigint[]) key", [keys])
