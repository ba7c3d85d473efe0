"""The database's guard on the two logs, and the one way past it."""

import pgtrigger
from django.db import connection

PURGE_FLAG = "catchup.purging"


def append_only() -> list[pgtrigger.Trigger]:
    return [
        pgtrigger.Protect(name="never_updated", operation=pgtrigger.Update),
        pgtrigger.Protect(
            name="deleted_only_by_purge",
            operation=pgtrigger.Delete,
            condition=pgtrigger.Condition(f"current_setting('{PURGE_FLAG}', true) IS DISTINCT FROM 'on'"),
        ),
    ]


def allow_purge() -> None:
    """Let the current transaction, and no other, delete from the logs."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT set_config(%s, 'on', true)", [PURGE_FLAG])
