"""A pin is an event, and so is its removal. Whoever can see a session shares its pins."""

from uuid import UUID

from django.db import transaction
from django.http import Http404
from django.utils import timezone

from config import limits
from events_app import indexing, log
from events_app.models import Event, Retraction
from events_app.models.events import EventQuerySet
from events_app.reading.signals import pointer
from events_app.tracking import lock_sessions
from events_app.values import HUB, EventType, Provenance, Record, message_key
from sessions_app import live
from sessions_app.models import Message, Person, Session
from sessions_app.transcript import masking, status_line
from sessions_app.transcript.text import one_line
from sessions_app.transcript.values import Kind


@transaction.atomic
def pin(*, person: Person, session: Session, message_id: UUID, summary: str = "") -> Event:
    """The pin in force on this message, made now unless there is one."""
    [session] = lock_sessions([session.id])
    message = Message.objects.filter(id=message_id, thread__session=session).only("thread", "kind", "text")
    if not (found := message.first()):
        raise Http404("This session has no such message.")
    history = _pins_on(session, message_id)
    if standing := history.standing().first():
        return standing
    repeat = f":{number}" if (number := history.count() + 1) > 1 else ""
    subagent_id = None if found.thread_id == session.main_thread_id else found.thread_id
    record = Record(
        event_type=EventType.PIN,
        idempotency_key=message_key(session.id, message_id, EventType.PIN + repeat),
        provenance=Provenance.PERSON,
        at=timezone.now(),
        summary=one_line(masking.mask(summary), limits.MAX_EVENT_SUMMARY_CHARS) or _excerpt(found),
        payload=pointer(message_id, subagent_id),
        session_id=session.id,
        message_id=message_id,
        actor_id=person.id,
    )
    log.append([record])
    indexing.add([record])
    live.announce(live.Topic.EVENTS, [session])
    return log.find(record.idempotency_key)


@transaction.atomic
def unpin(*, person: Person, session: Session, message_id: UUID) -> None:
    [session] = lock_sessions([session.id])
    if not (standing := _pins_on(session, message_id).standing().first()):
        raise Http404("This message is not pinned.")
    record = Record(
        event_type=EventType.UNPIN,
        idempotency_key=standing.idempotency_key.replace(EventType.PIN, EventType.UNPIN),
        provenance=Provenance.PERSON,
        at=timezone.now(),
        summary=f"Unpinned by {person.username}",
        payload={**standing.payload, "eventId": standing.id},
        session_id=session.id,
        message_id=message_id,
        actor_id=person.id,
    )
    Retraction.objects.create(event=standing)
    indexing.remove(standing)
    log.append([record])
    live.announce(live.Topic.EVENTS, [session])


def replay(session_ids: list[UUID]) -> None:
    Retraction.objects.filter(event__session__in=session_ids, replayed=False).delete()
    unpins = Event.objects.filter(session__in=session_ids, event_type=EventType.UNPIN)
    Retraction.objects.bulk_create(Retraction(event_id=each.payload["eventId"]) for each in unpins)


def _pins_on(session: Session, message_id: UUID) -> EventQuerySet:
    key = message_key(session.id, message_id, EventType.PIN)
    # A range, unlike LIKE, keeps its index in a prepared statement. ";" sorts just after ":".
    return Event.objects.filter(idempotency_key__range=(key, f"{key};"), key_scope=HUB).select_related(
        "actor"
    )


def _excerpt(message: Message) -> str:
    text = status_line.strip(message.text) if message.kind == Kind.REPLY else message.text
    return one_line(text or message.text, 300) or message.kind.capitalize()
