"""Turns what an upload changed into events, state and inbox items, with no model."""

from uuid import UUID

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from events_app import indexing, pins, tracking
from events_app.items import AFFECTS_INBOX
from events_app.models import Event, Item, Retraction, Track
from events_app.reading import activity, approvals
from events_app.reading.memory import Line, Memory, Phase
from events_app.reading.signals import Signals
from events_app.reading.turns import Turns
from events_app.tracking import Tracker
from events_app.values import EventType, Provenance, Record
from sessions_app import live
from sessions_app.ingest.changes import SessionChange, ThreadChange
from sessions_app.models import Message, Session
from sessions_app.transcript.facts import Plan
from sessions_app.transcript.values import Progress, ThreadKind


def record(changes: list[SessionChange], *, replaying: bool = False) -> None:
    """Append the events these changes show, and update state and inbox. Last in its transaction.

    A rebuild is `replaying`: whatever it finds that is new asks for no attention.
    """
    if not changes:
        return
    trackers = tracking.load([change.session for change in changes])
    rewritten = [change.session for change in changes if any(each.rewritten for each in change.threads)]
    withdrawn = _withdrawn([trackers[session.id] for session in rewritten])
    for change in changes:
        tracker = trackers[change.session.id]
        concerns = [each for each in _read(tracker, change) if each.message_id not in withdrawn]
        if not replaying:
            tracker.keep_open([each for each in concerns if each.id or not change.is_history])
    if rewritten:
        _retract_replayed([session.id for session in rewritten])
        live.announce(live.Topic.EVENTS, rewritten)
    tracking.settle(list(trackers.values()))


def reset(session_ids: list[UUID]) -> None:
    """Drop what the recorder remembers of these sessions' transcripts, before a rebuild reads them again."""
    Track.objects.filter(session__in=session_ids).delete()


def replay(session_ids: list[UUID]) -> None:
    """Recreate their state, inbox items and pins from the log, after a rebuild has read them again."""
    Item.objects.filter(session__in=session_ids).delete()
    Track.objects.filter(session__in=session_ids).update(item=None)
    trackers = tracking.load(list(Session.objects.filter(id__in=session_ids, purged_at=None)))
    events = Event.objects.filter(AFFECTS_INBOX | Q(event_type=EventType.SESSION_ENDED))
    for event in events.filter(session__in=trackers).order_by("id").iterator():
        assert event.session_id
        trackers[event.session_id].apply(event.as_record())
    for tracker in trackers.values():
        # Notes which calls the open approvals are waiting on.
        approvals.sift(tracker.memory, tracker.inbox.concerns)
    pins.replay(session_ids)
    _retract_replayed(session_ids)
    indexing.replay(session_ids)
    tracking.settle(list(trackers.values()))


def _read(tracker: Tracker, change: SessionChange) -> list[Record]:
    """Gives the tracker its new events, and returns the old and new ones that no message has answered."""
    session, memory = change.session, tracker.memory
    signals, entries, plan = _signals(session, None), [], None
    for each in change.threads:
        if each.thread.kind == ThreadKind.UTILITY:
            continue
        own, thread_signals = [entry for entry in each.entries if not entry.replayed], _signals(session, each)
        tracker.records += [record for entry in own for record in thread_signals.sightings(entry)]
        activity.follow(memory, thread_signals, own, recent=min(each.first_new, each.thread.message_count))
        if thread_signals.is_main:
            signals, entries, plan = thread_signals, own, each.thread.facts.plan
    turns = Turns(memory, signals, tracker.inbox.concerns)
    for entry in entries:
        turns.read(entry)
    turns.finish(at_end=change.at_end)
    activity.prune(memory, session.main_thread_id)
    _show_plan_step(memory, plan)
    tracker.records = sorted(tracker.records + turns.records, key=lambda record: record.at)
    superseded = {entry.id for entry in entries if entry.superseded}
    return [each for each in turns.open if each.message_id not in superseded]


def _signals(session: Session, change: ThreadChange | None) -> Signals:
    thread_id = change.thread.id if change else session.main_thread_id
    last_activity_at = (change.thread if change else session).last_activity_at or timezone.now()
    return Signals(session.id, thread_id, thread_id == session.main_thread_id, last_activity_at)


def _show_plan_step(memory: Memory, plan: Plan | None) -> None:
    if plan and plan.index > memory.turn_start and memory.phase == Phase.WORKING:
        for number, step in enumerate(plan.steps, 1):
            if step.status == Progress.IN_PROGRESS:
                memory.line = Line(f"Step {number} of {len(plan.steps)}: {step.text}", plan.message_id)
                return


def _withdrawn(trackers: list[Tracker]) -> set[UUID]:
    """The messages behind open concerns that have left the history, or proved to be another session's."""
    ids = [concern.message_id for each in trackers for concern in each.inbox.concerns + each.memory.held]
    gone = Message.objects.filter(Q(superseded=True) | Q(replayed=True), id__in=[id for id in ids if id])
    return set(gone.values_list("id", flat=True))


def _retract_replayed(session_ids: list[UUID]) -> None:
    """A fork that arrived before its origin has events for history that is not its own."""
    Retraction.objects.filter(event__session__in=session_ids, replayed=True).delete()
    events = Event.objects.filter(
        Exists(Message.objects.filter(id=OuterRef("message_id"), replayed=True)),
        session__in=session_ids,
        provenance__in=[Provenance.TRANSCRIPT, Provenance.NOTIFY],
    )
    ids = events.values_list("id", flat=True)
    Retraction.objects.bulk_create(Retraction(event_id=id, replayed=True) for id in ids)
