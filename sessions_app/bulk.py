"""Writes many rows in one statement."""

from collections.abc import Sequence
from typing import Any, TypeVar

import msgspec
from django.db import connection, models

M = TypeVar("M", bound=models.Model)


def jsonb(value: Any) -> bytes:
    """A value for a jsonb column in `copy`: the format's version, then the text."""
    return b"\x01" + msgspec.json.encode(value)


def copy(model: type[models.Model], fields: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Insert by binary COPY, which is ten times as fast as `bulk_create`."""
    if not rows:
        return
    columns = [next(f for f in model._meta.concrete_fields if name in (f.name, f.attname)) for name in fields]
    names = ", ".join(connection.ops.quote_name(str(column.column)) for column in columns)
    types = [
        str(column.db_type(connection)).partition("(")[0].replace("jsonb", "bytea") for column in columns
    ]
    statement = f"COPY {model._meta.db_table} ({names}) FROM STDIN (FORMAT BINARY)"
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as writer:
        writer.set_types(types)
        for row in rows:
            writer.write_row(row)


def upsert(objects: list[M], fields: Sequence[str] | None = None) -> None:
    """Insert these, or update the named fields (by default all) of those that exist."""
    if objects:
        model = type(objects[0])
        fields = fields or [field.name for field in model._meta.concrete_fields if not field.primary_key]
        model._default_manager.bulk_create(
            objects, update_conflicts=True, unique_fields=["pk"], update_fields=fields
        )
