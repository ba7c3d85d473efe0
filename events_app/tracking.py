"""Every write that can change a session's state or inbox: load its tracker, give it events, settle."""

from dataclasses import dataclass, field
from uuid import UUID

from django.http import Http404
from django.utils import timezone

from events_app import items, log
from events_app.items import Inbox
from events_app.models import Track
from events_app.reading import state
from events_app.reading.memory import Memory
from events_app.values import EventType, Provenance, Record
from sessions_app import live, locks
from sessions_app.models import Session


@dataclass(slots=True)
class Tracker:
    session: Session
    memory: Memory
    inbox: Inbox
    records: list[Record] = field(default_factory=list)

    def keep_open(self, concerns: list[Record]) -> None:
        """Of the session's concerns, only these are left. The log says so, for a rebuild to follow."""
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
            tracker.inbox.apply(record)
    items.save([tracker.inbox for tracker in trackers])
    _save_states(trackers)
    live.announce(live.Topic.EVENTS, [each.session for each in trackers if each.records])
    live.announce(
        live.Topic.INBOX, [each.session for each in trackers if each.inbox.changed or each.inbox.marks]
    )


def _save_states(trackers: list[Tracker]) -> None:
    tracks, changed = [], []
    for tracker in trackers:
        session, item = tracker.session, tracker.inbox.item
        now = state.of(tracker.memory, item.concerns if item and not item.closed_by_owner else [])
        tracks.append(
            Track(session=session, memory=tracker.memory, item=item, running_since=now.running_since)
        )
        shown = (now.state, now.line.text, now.line.message_id)
        if shown != (session.recorded_state, session.headline, session.headline_message_id):
            session.recorded_state, session.headline, session.headline_message_id = shown
            changed.append(session)
    Track.objects.bulk_create(
        tracks,
        update_conflicts=True,
        unique_fields=["session"],
        update_fields=["memory", "item", "running_since"],
    )
    Session.objects.bulk_update(changed, ["recorded_state", "headline", "headline_message_id"])
    live.announce(live.Topic.SESSION, changed)
