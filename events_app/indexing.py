"""Gives search the events that say something of their own. The others only repeat a message."""

from collections.abc import Iterable
from uuid import UUID

from events_app.models import Event
from events_app.values import EventType, Provenance, Record
from sessions_app import indexing
from sessions_app.models import Passage
from sessions_app.transcript.passages import Sort

OWN_WORDS = (Provenance.API, Provenance.NOTIFY)


def add(records: Iterable[Record]) -> None:
    indexing.add(
        indexing.Note(UUID(int=each.id), each.session_id, each.message_id, each.at, sort, each.summary)
        for each in records
        if each.session_id and (sort := _sort(each))
    )


def remove(event: Event) -> None:
    indexing.remove([UUID(int=event.id)])


def replay(session_ids: list[UUID]) -> None:
    Passage.objects.filter(session__in=session_ids, sort__in=[Sort.EVENT, Sort.PIN]).delete()
    events = Event.objects.filter(session__in=session_ids)
    add(each.as_record() for each in (*events.filter(provenance__in=OWN_WORDS), *events.pins()))


def _sort(record: Record) -> Sort | None:
    if record.event_type == EventType.PIN:
        return Sort.PIN
    return Sort.EVENT if record.provenance in OWN_WORDS else None
