"""The one way into the event log."""

from uuid import UUID

import msgspec
from django.db import connection

from events_app.models import Event
from events_app.values import HUB, Record

APPEND = """
    INSERT INTO events_app_event (
        event_type, idempotency_key, key_scope, provenance, at, summary, payload_json, attention,
        session_id, message_id, actor_id, private, quoted_session_ids
    )
    SELECT
        event_type, idempotency_key, key_scope, provenance, at, summary, payload::text, attention,
        session_id, message_id, actor_id, private, quoted_session_ids
    FROM json_to_recordset(%s::json) AS record(
        event_type text, idempotency_key text, key_scope uuid, provenance text, at timestamptz, summary text,
        payload json, attention boolean,
        session_id uuid, message_id uuid, actor_id uuid, private boolean, quoted_session_ids uuid[]
    )
    ON CONFLICT (idempotency_key, key_scope) DO NOTHING
    RETURNING id, idempotency_key, key_scope
"""


def append(records: list[Record]) -> None:
    """Record them in order. Each one whose key is new gets its id, and a repeat keeps the id 0.

    Every other writer waits from here until the transaction ends, so take any session locks first.
    """
    if not records:
        return
    with connection.cursor() as cursor:
        cursor.execute(APPEND, [msgspec.json.encode(records).decode()])
        ids = {(key, scope): id for id, key, scope in cursor.fetchall()}
    for record in records:
        record.id = ids.pop((record.idempotency_key, record.key_scope), 0)


def find(key: str, scope: UUID = HUB) -> Event:
    return Event.objects.select_related("actor").get(idempotency_key=key, key_scope=scope)
