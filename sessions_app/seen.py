"""Seen cursors: how far each person has read in each thread."""

from uuid import UUID

from django.db import connection
from django.db.models import OuterRef, Subquery

from sessions_app import live
from sessions_app.models import Message, Person, SeenCursor
from sessions_app.models.sessions import SessionQuerySet

# The comparison is in the statement, so that two devices racing cannot move a cursor back.
ADVANCE = """
    INSERT INTO sessions_app_seencursor AS seen (person_id, session_id, thread_id, index, message_id)
    SELECT %s, thread.session_id, thread.id, message.index, message.id
    FROM sessions_app_message message JOIN sessions_app_thread thread ON thread.id = message.thread_id
    WHERE message.id = ANY(%s)
    ORDER BY thread.id
    ON CONFLICT (person_id, thread_id) DO UPDATE SET index = excluded.index, message_id = excluded.message_id
    WHERE seen.index < excluded.index
    RETURNING session_id
"""


def position(person: Person, thread_id: UUID) -> int:
    cursor = SeenCursor.objects.filter(person=person, thread_id=thread_id)
    return cursor.values_list("index", flat=True).first() or 0


def advance(*, person: Person, message_ids: list[UUID]) -> None:
    """Move up to these messages, one to a thread. The caller has checked that the person may see them."""
    with connection.cursor() as cursor:
        cursor.execute(ADVANCE, [person.id, message_ids])
        moved = {session_id for (session_id,) in cursor.fetchall()}
    if moved:
        live.tell(person, live.Topic.SESSION, moved.pop() if len(moved) == 1 else None)


def advance_to_end(*, person: Person, sessions: SessionQuerySet) -> None:
    end = Message.objects.filter(thread_id=OuterRef("main_thread_id"), index=OuterRef("message_count"))
    ends = sessions.annotate(end=Subquery(end.values("id"))).values_list("end", flat=True)
    advance(person=person, message_ids=list(ends))
