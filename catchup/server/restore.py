"""Loads a backup in one transaction, so that a damaged one changes nothing."""

import zipfile
from pathlib import Path

import msgspec
import psycopg
import zstandard
from django.db import DatabaseError, connection, transaction
from django.db.backends.utils import CursorWrapper
from django.db.migrations.executor import MigrationExecutor
from psycopg import sql

from catchup.server import certificate, local, management
from catchup.server.backup import MANIFEST, Manifest, joined, member_name, table_names
from catchup.server.errors import HubError
from catchup.server.paths import write_private
from sessions_app import live
from sessions_app.models import Person, Session


def load(path: Path, *, replace: bool) -> Manifest:
    try:
        with zipfile.ZipFile(path) as archive, transaction.atomic(), connection.cursor() as cursor:
            manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
            _run(cursor, "LOCK {}", joined(table_names()))
            _make_room(replace)
            _match_schema(cursor, manifest)
            _load_tables(cursor, archive, manifest)
            management.migrate()
            local.readmit()
            _keep_certificate(archive)
    except (zipfile.BadZipFile, KeyError, msgspec.DecodeError, zstandard.ZstdError, OSError) as error:
        raise HubError(f"{path} is not a whole Catchup backup ({error}). Nothing was changed.") from error
    except (DatabaseError, psycopg.Error) as error:
        cause = str(error).partition("\n")[0]
        raise HubError(f"PostgreSQL refused the backup ({cause}). Nothing was changed.") from error
    return manifest


def _make_room(replace: bool) -> None:
    everyone, sessions = list(Person.objects.all()), Session.objects.count()
    # A hub that was only just started has its first person and nothing else.
    if (sessions or len(everyone) > 1) and not replace:
        raise HubError(
            f"This hub is in use (sessions: {sessions:,}, people: {len(everyone):,}), and a restore discards "
            "all that it holds. Pass --replace to do that, or restore into a new data folder."
        )
    for person in everyone:
        live.tell(person, live.Topic.ACCESS)


def _match_schema(cursor: CursorWrapper, manifest: Manifest) -> None:
    """Make the tables as they were when the backup was taken."""
    loader = MigrationExecutor(connection).loader
    wanted = set(manifest.migrations)
    replaced = {key for migration in loader.replacements.values() for key in migration.replaces}
    if wanted - set(loader.disk_migrations) - replaced:
        raise HubError(f"The backup is from a newer Catchup, {manifest.version}. Upgrade this one first.")
    if wanted != set(loader.applied_migrations):
        _run(cursor, "DROP TABLE {} CASCADE", joined([*table_names(), "django_migrations"]))
        executor = MigrationExecutor(connection)
        graph = executor.loader.graph
        wanted &= set(graph.nodes)
        # Spelled out, because Django would plan a step back for a target that another had passed.
        plan = dict.fromkeys(step for key in sorted(wanted) for step in graph.forwards_plan(key))
        executor.migrate(list(wanted), plan=[(graph.nodes[key], False) for key in plan])


def _load_tables(cursor: CursorWrapper, archive: zipfile.ZipFile, manifest: Manifest) -> None:
    _run(cursor, "TRUNCATE {}", joined(sorted({*table_names(), *manifest.tables})))
    for table, columns in manifest.tables.items():
        query = sql.SQL("COPY {} ({}) FROM STDIN").format(sql.Identifier(table), joined(columns))
        with archive.open(member_name(table)) as member, cursor.copy(query) as rows:
            for block in zstandard.ZstdDecompressor().read_to_iter(member):
                rows.write(block)
    for name, value in manifest.sequences.items():
        # Never back: a client that follows events by id must not meet an id twice.
        cursor.execute(
            "SELECT setval(quote_ident(sequencename), greatest(last_value, %s)) FROM pg_sequences"
            " WHERE schemaname = current_schema() AND sequencename = %s",
            [value, name],
        )
    # Foreign keys are checked now: tables with checks pending cannot be migrated.
    connection.check_constraints()
    _run(cursor, "ANALYZE {}", joined(list(manifest.tables)))


def _keep_certificate(archive: zipfile.ZipFile) -> None:
    pinned = certificate.location()
    if pinned.path.name in archive.namelist() and not pinned.path.exists():
        for path in (pinned.key_path, pinned.path):
            write_private(path, archive.read(path.name))


def _run(cursor: CursorWrapper, template: str, tables: sql.Composed) -> None:
    cursor.execute(template.format(tables.as_string()))
