"""Runs Django against a hub's servers, from a command on the hub's machine."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import django
import psycopg
from django.core.management import call_command, execute_from_command_line
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from catchup.server import folder
from catchup.server.errors import HubError, explained

# Other commands may use the servers that these start, rather than wait for them to end.
LASTING = {"runserver", "shell", "dbshell"}
SERVERLESS = {"help", "--help", "-h", "version", "--version", "check", "spectacular", "diffsettings"}


def manage(arguments: list[str]) -> None:
    _choose_settings()
    command = arguments[1] if len(arguments) > 1 else "help"
    servers = nullcontext() if command in SERVERLESS else folder.visit(lasting=command in LASTING)
    with explained(), servers:
        execute_from_command_line(arguments)


@contextmanager
def hub() -> Iterator[None]:
    """Inside this, models can be imported and used."""
    with explained(), folder.visit(), set_up():
        # A running hub may be an older Catchup, which needs its tables as they are.
        running = folder.holder()
        if not running or (running.urls or {}).get("DATABASE_URL") != os.environ["DATABASE_URL"]:
            migrate()
        yield


@contextmanager
def set_up() -> Iterator[None]:
    _choose_settings()
    django.setup()
    try:
        # The pool would retry for a long time, and then hide the cause.
        psycopg.connect(**connection.get_connection_params()).close()
    except psycopg.Error as error:
        raise HubError(f"PostgreSQL (DATABASE_URL) does not answer: {error}") from error
    try:
        yield
    finally:
        disconnect()


def migrate() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        print("Setting up the database.", file=sys.stderr)
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def disconnect() -> None:
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]


def _choose_settings() -> None:
    # Not a default: a shell may carry this variable for another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
