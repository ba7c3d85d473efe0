"""Exchanges with the overseer, which only the asker sees."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.utils import timezone

from events_app import log
from events_app.models import Event
from events_app.tracking import lock_sessions
from events_app.values import EventType, Provenance, Record
from sessions_app.models import Person, Session
from sessions_app.transcript import masking
from sessions_app.transcript.text import one_line


@transaction.atomic
def record_exchange(
    *,
    person: Person,
    question: str,
    payload: dict[str, Any],
    quoted_session_ids: Iterable[UUID] = (),
    session: Session | None = None,
) -> Event:
    """Purging `session`, or a quoted one, deletes it. Http404 if one of them is purged already."""
    quoted = sorted({*quoted_session_ids, *([session.id] if session else [])})
    lock_sessions(quoted)
    record = Record(
        event_type=EventType.CONVO_TURN,
        idempotency_key=f"convo:{uuid4()}",
        provenance=Provenance.OVERSEER,
        at=timezone.now(),
        summary=one_line(masking.mask(question), 300),
        payload=masking.mask_value(payload),
        session_id=session.id if session else None,
        actor_id=person.id,
        private=True,
        quoted_session_ids=quoted,
    )
    log.append([record])
    return log.find(record.idempotency_key)
