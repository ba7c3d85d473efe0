"""Every write that can change a session's state or inbox: load its tracker, give it events, settle."""

from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

import msgspec
from django.db import connection
from django.http import Http404
from django.utils import timezone

from events_app import indexing, items, log
from events_app.items import Inbox
from events_app.models import Track
from events_app.reading import approvals, state
from events_app.reading.memory import Memory
from events_app.values import EventType, Provenance, Record
from sessions_app import live, locks
from sessions_app.models import Session

SAVE_STATES = """
    WITH new AS (
        SELECT * FROM json_to_recordset(%s::json) AS new(
            session_id uuid, memory jsonb, item_id bigint, running_since timestamptz,
            state text, headline text, headline_message_id uuid
        )
    ), tracks AS (
        INSERT INTO events_app_track (session_id, memory, item_id, running_since)
        SELECT session_id, memory, item_id, running_since FROM new
        ON CONFLICT (session_id) DO UPDATE
        SET memory = excluded.memory, item_id = excluded.item_id, running_since = excluded.running_since
    )
    UPDATE sessions_app_session
    SET recorded_state = new.state, headline = new.headline, headline_message_id = new.headline_message_id
    FROM new WHERE id = new.session_id AND id = ANY(%s::uuid[])
"""


class _Row(msgspec.Struct):
    session_id: UUID
    memory: Memory
    item_id: int | None
    running_since: datetime | None
    state: str
    headline: str
    headline_message_id: UUID | None


@dataclass(slots=True)
class Tracker:
    session: Session
    memory: Memory
    inbox: Inbox
    records: list[Record] = field(default_factory=list)

    def apply(self, event: Record) -> None:
        """Take in an event that the log holds."""
        self.inbox.apply(event)
        if event.event_type == EventType.SESSION_ENDED:
            self.memory.exited_at = max(self.memory.exited_at, event.position)

    def keep_open(self, concerns: list[Record]) -> None:
        """Only these still need a person: new ones ask for attention, and old ones left out are resolved."""
        concerns = approvals.sift(self.memory, concerns)
        for concern in concerns:
            concern.attention = True
        left = {each.id for each in concerns}
        if cleared := [each.id for each in self.inbox.concerns if each.id not in left]:
            resolution = Record(
                event_type=EventType.RESOLVED,
                idempotency_key=f"event:{cleared[0]}:resolved",
                provenance=Provenance.HUB,
                at=timezone.now(),
                summary="The session moved on",
                payload={"eventIds": cleared},
                session_id=self.session.id,
            )
            # It comes first, so that a new concern opens a new item.
            self.records.insert(0, resolution)


def lock_sessions(session_ids: list[UUID]) -> list[Session]:
    """The sessions as they are once locked. A purge may have won the race for the lock."""
    locks.lock(session_ids)
    sessions = list(Session.objects.filter(id__in=session_ids))
    if any(session.purged_at for session in sessions):
        raise Http404("This session was purged.")
    return sessions


def load(sessions: list[Session]) -> dict[UUID, Tracker]:
    """The caller holds their locks."""
    tracks = Track.objects.select_related("item").in_bulk([session.id for session in sessions])
    trackers = {}
    for session in sessions:
        track = tracks.get(session.id) or Track()
        trackers[session.id] = Tracker(session, track.memory, Inbox(session.owner_id, track.item))
    return trackers


def settle(trackers: list[Tracker]) -> None:
    """Append their events, then bring inbox and state up to date. A repeated key has no effect."""
    log.append([record for tracker in trackers for record in tracker.records])
    for tracker in trackers:
        tracker.records = [record for record in tracker.records if record.id]
        for record in tracker.records:
            tracker.apply(record)
    indexing.add(record for tracker in trackers for record in tracker.records)
    items.save([tracker.inbox for tracker in trackers])
    _save_states(trackers)
    live.announce(live.Topic.EVENTS, [each.session for each in trackers if each.records])
    live.announce(
        live.Topic.INBOX, [each.session for each in trackers if each.inbox.changed or each.inbox.marks]
    )


def _save_states(trackers: list[Tracker]) -> None:
    rows, changed = [], []
    for tracker in trackers:
        session, item = tracker.session, tracker.inbox.item
        now = state.of(tracker.memory, item.concerns if item and not item.closed_by_owner else [])
        shown = (now.state, now.line.text, now.line.message_id)
        if shown != (session.recorded_state, session.headline, session.headline_message_id):
            session.recorded_state, session.headline, session.headline_message_id = shown
            changed.append(session)
        rows.append(_Row(session.id, tracker.memory, item.id if item else None, now.running_since, *shown))
    with connection.cursor() as cursor:
        cursor.execute(SAVE_STATES, [msgspec.json.encode(rows).decode(), [each.id for each in changed]])
    live.announce(live.Topic.SESSION, changed)
