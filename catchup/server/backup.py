"""A backup is a zip file: a manifest, and each table as compressed COPY text.

It needs no pg_dump, whose output an older PostgreSQL cannot read, so it moves between any two hubs.
"""

import os
import tempfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import zstandard
from django.db import connection, transaction
from django.db.backends.utils import CursorWrapper
from django.db.migrations.recorder import MigrationRecorder
from psycopg import sql

from catchup import version
from catchup.server import certificate
from catchup.server.errors import HubError
from catchup.server.paths import data_dir

MANIFEST = "catchup-backup.json"
# Whoever held a backup could otherwise use the browsers' sign-ins.
LEFT_OUT = {"django_session"}


class Manifest(msgspec.Struct):
    version: str
    made_at: datetime
    migrations: list[tuple[str, str]]
    tables: dict[str, list[str]]  # the columns of each
    sequences: dict[str, int]


def write(target: Path) -> Path:
    now = datetime.now(UTC)
    if target.is_dir():
        target /= f"catchup-{now:%Y%m%d-%H%M%S}.zip"
    try:
        if target.exists() and not (target.is_file() and (target.stat().st_size == 0 or _is_backup(target))):
            raise HubError(f"{target} exists and is not a Catchup backup, so it was left alone.")
        # Moved into place only when whole, so that a failure leaves the last backup as it was.
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".catchup-") as scratch:
            draft = Path(scratch) / "draft"
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                with zipfile.ZipFile(file, "w") as archive:
                    _fill(archive, now)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise HubError(f"{target} could not be written: {error.strerror}.") from error
    return target


def table_names() -> list[str]:
    return sorted(connection.introspection.django_table_names(only_existing=True, include_views=False))


def joined(names: list[str]) -> sql.Composed:
    return sql.SQL(", ").join(map(sql.Identifier, names))


def member_name(table: str) -> str:
    return f"tables/{table}.tsv.zst"


def _is_backup(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return MANIFEST in archive.namelist()


@transaction.atomic
def _fill(archive: zipfile.ZipFile, now: datetime) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        names = [name for name in table_names() if name not in LEFT_OUT]
        # A snapshot does not hide a TRUNCATE; this makes one wait. Uploads carry on.
        cursor.execute(sql.SQL("LOCK {} IN ACCESS SHARE MODE").format(joined(names)).as_string())
        if not cursor.execute("SELECT FROM sessions_app_person LIMIT 1").rowcount:
            raise HubError(
                f"The hub in {data_dir()} has nobody in it. Is CATCHUP_DATA_DIR set as for the hub?"
            )
        tables = {name: _columns(cursor, name) for name in names}
        for name, columns in tables.items():
            query = sql.SQL("COPY {} ({}) TO STDOUT").format(sql.Identifier(name), joined(columns))
            member = archive.open(member_name(name), "w", force_zip64=True)
            with zstandard.ZstdCompressor().stream_writer(member) as writer, cursor.copy(query) as rows:
                for row in rows:
                    writer.write(row)
        cursor.execute(
            "SELECT sequencename, last_value FROM pg_sequences"
            " WHERE schemaname = current_schema() AND last_value IS NOT NULL"
        )
        sequences = dict(cursor.fetchall())
    migrations = sorted(MigrationRecorder(connection).applied_migrations())
    manifest = Manifest(version.describe(), now, migrations, tables, sequences)
    archive.writestr(MANIFEST, msgspec.json.encode(manifest))
    # Paired machines accept no other certificate.
    pinned = certificate.location()
    if pinned.path.exists():
        for path in (pinned.key_path, pinned.path):
            archive.write(path, path.name)


def _columns(cursor: CursorWrapper, table: str) -> list[str]:
    cursor.execute(
        "SELECT column_name FROM information_schema.columns WHERE table_schema = current_schema()"
        " AND table_name = %s AND is_generated = 'NEVER' ORDER BY ordinal_position",
        [table],
    )
    return [name for [name] in cursor.fetchall()]
