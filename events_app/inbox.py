"""What people do with inbox items. Each action is an event, and changes only its own person's inbox."""

from datetime import datetime, timedelta
from enum import StrEnum
from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from events_app import tracking
from events_app.models import Item, Status
from events_app.values import EventType, Provenance, Record
from sessions_app.models import Person

DEFAULT_SNOOZE = timedelta(hours=1)


class Action(StrEnum):
    OPEN = "open"
    SNOOZE = "snooze"
    DONE = "done"
    DISMISS = "dismiss"
    REOPEN = "reopen"


OUTCOMES = {
    Action.OPEN: Status.OPENED,
    Action.SNOOZE: Status.SNOOZED,
    Action.DONE: Status.DONE,
    Action.DISMISS: Status.DISMISSED,
    Action.REOPEN: Status.NEW,
}


@transaction.atomic
def act(
    *, person: Person, item_ids: list[int], action: Action, snoozed_until: datetime | None = None
) -> list[Item]:
    """Returns those of the items that the person may see, as they now stand. A resolved one is left so."""
    items = Item.objects.visible_to(person).filter(id__in=item_ids)
    sessions = tracking.lock_sessions(list({item.session_id for item in items}))
    trackers = tracking.load(sessions)
    until = (snoozed_until or timezone.now() + DEFAULT_SNOOZE) if action == Action.SNOOZE else None
    for item in items.filter(resolved_at=None):
        if _changes(item, action, until):
            trackers[item.session_id].records.append(_record(person, item, action, until))
    tracking.settle(list(trackers.values()))
    return list(items.all())


def _changes(item: Item, action: Action, until: datetime | None) -> bool:
    if action == Action.OPEN:
        # Looking at an item again does not undo finishing or snoozing it.
        return item.status == Status.NEW
    return (item.status, item.snoozed_until) != (OUTCOMES[action], until)


def _record(person: Person, item: Item, action: Action, until: datetime | None) -> Record:
    snooze = {"snoozedUntil": until.isoformat()} if until else {}
    return Record(
        event_type=EventType.INBOX_ACTION,
        idempotency_key=f"inbox:{item.id}:{action}:{uuid4()}",
        provenance=Provenance.PERSON,
        at=timezone.now(),
        summary=f"Inbox item: {action}",
        payload={"itemId": item.id, "action": action, "status": OUTCOMES[action], **snooze},
        session_id=item.session_id,
        actor_id=person.id,
        private=True,
    )
