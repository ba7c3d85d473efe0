"""What an agent says of itself, beside what the hub has seen."""

from collections.abc import Iterator

from django.utils.timesince import timesince

from catchup.hub.overseer.results import Evidence, Health, Worker
from catchup.hub.overseer.scope import Scope
from events_app.models import Event, Track
from events_app.values import EventType, Provenance
from sessions_app.models import Session, State


def health(scope: Scope, session: Session) -> Health:
    lines = scope.events.filter(session=session).matching(event_type=Provenance.NOTIFY)
    report = lines.exclude(event_type=EventType.VALIDATION_ERROR).first()
    reported = report.payload.get("status", report.event_type) if report else None
    return Health(Worker.of(session), reported, session.state, list(_evidence(scope, session, report)))


def _evidence(scope: Scope, session: Session, report: Event | None) -> Iterator[Evidence]:
    if report:
        yield Evidence(f"The agent's last status line said: {report.summary}", report.at, report.message_id)
    if item := scope.items.filter(session=session, resolved_at=None).first():
        yield Evidence(f"{item.reason_for_priority} {item.summary}", item.lead.at, item.lead.message_id)
    if since := Track.objects.filter(session=session).values_list("running_since", flat=True).first():
        text = f"A tool call has had no result for {timesince(since)}: {session.headline}"
        yield Evidence(text, since, session.headline_message_id)
    if at := session.last_activity_at:
        unfinished = ", in the middle of a turn" if session.state == State.STALE else ""
        yield Evidence(f"The transcript last grew {timesince(at)} ago{unfinished}.", at)
    if (device := session.device) and device.is_quiet:
        yield Evidence(f"Its machine, {device}, has gone quiet.", device.last_contact_at)
