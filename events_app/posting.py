"""Events that hooks, CI and other clients post about the caller's own sessions."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from config import limits
from events_app import log, tracking
from events_app.models import Event
from events_app.values import EventType, Provenance, Record
from sessions_app import locks
from sessions_app.models import Session
from sessions_app.models.sessions import HISTORY_AFTER
from sessions_app.transcript import masking
from sessions_app.transcript.text import one_line


@transaction.atomic
def post(
    *, session: Session, event_type: str, key: str, summary: str, payload: dict[str, Any], at: datetime | None
) -> tuple[Event, bool]:
    """The event with this key, and whether it is new. `session` is unsaved if nothing was uploaded yet."""
    key = masking.mask_key(key)
    locks.lock([session.id])
    if first := Event.objects.filter(idempotency_key=key, key_scope=session.owner_id).first():
        return first, False
    Session.objects.bulk_create([session], ignore_conflicts=True)
    [session] = tracking.lock_sessions([session.id])
    now = timezone.now()
    # With no time given, it follows whatever has been uploaded.
    position = at or session.last_activity_at or now
    record = Record(
        event_type=event_type,
        idempotency_key=key,
        key_scope=session.owner_id,
        provenance=Provenance.API,
        at=min(at or now, now),
        summary=one_line(masking.mask(summary), limits.MAX_EVENT_SUMMARY_CHARS),
        payload={**masking.mask_value(payload), "after": position.isoformat()},
        session_id=session.id,
        actor_id=session.owner_id,
    )
    tracker = tracking.load([session])[session.id]
    tracker.records.append(record)
    if event_type == EventType.SESSION_ENDED:
        # The permission prompts that it leaves unanswered go with it.
        tracker.apply(record)
    is_news = record.needs_person and now - record.at < HISTORY_AFTER
    tracker.keep_open([*tracker.inbox.concerns, record] if is_news else tracker.inbox.concerns)
    tracking.settle([tracker])
    # The same key may have been posted about another session in the meantime.
    return log.find(key, session.owner_id), bool(record.id)
