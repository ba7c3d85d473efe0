"""The inbox as a fold over the log. Live recording and a rebuild apply the same events the same way."""

from datetime import datetime
from uuid import UUID

from django.db.models import Q

from events_app.models import Item, Mark, Status
from events_app.models.inbox import CLOSED
from events_app.values import NEEDS, EventType, Record

# A client that posts without end must not make one row grow without end.
MAX_EVENTS_PER_ITEM = 30

AFFECTS_INBOX = Q(attention=True) | Q(event_type__in=[EventType.RESOLVED, EventType.INBOX_ACTION])


class Inbox:
    """One session's live item, and what has to be saved of it."""

    def __init__(self, owner_id: UUID, item: Item | None) -> None:
        self.owner_id = owner_id
        self.item = item
        self.changed: dict[int, Item] = {}
        self.marks: dict[tuple[int, UUID], Mark] = {}
        self.woken: set[int] = set()  # items whose stored marks no longer hold

    @property
    def concerns(self) -> list[Record]:
        return self.item.concerns if self.item else []

    def apply(self, event: Record) -> None:
        if event.attention:
            self._raise(event)
        elif self.item and event.event_type == EventType.RESOLVED:
            self._resolve(self.item, event.payload["eventIds"], event.at)
        elif self.item and event.event_type == EventType.INBOX_ACTION:
            self._mark(self.item, event)

    def _raise(self, event: Record) -> None:
        # What the owner has dealt with must not come back along with the news.
        if self.item and self.item.closed_by_owner:
            self._resolve(self.item, [each.id for each in self.concerns], event.at)
        item = self.item = self.item or Item(id=event.id, session_id=event.session_id, opened_at=event.at)
        item.source_event_ids = [*item.source_event_ids, event.id][-MAX_EVENTS_PER_ITEM:]
        self._rank(item, [event, *item.concerns])
        if item.lead is event and item.id != event.id:
            self.woken.add(item.id)
            self.marks = {key: mark for key, mark in self.marks.items() if mark.item_id != item.id}

    def _resolve(self, item: Item, event_ids: list[int], at: datetime) -> None:
        if still_open := [each for each in item.concerns if each.id not in event_ids]:
            self._rank(item, still_open)
        else:
            item.resolved_at = at
            self.changed[item.id], self.item = item, None

    def _rank(self, item: Item, concerns: list[Record]) -> None:
        concerns.sort(key=lambda each: (NEEDS[each.event_type].priority, -each.id))
        item.concerns = concerns[:MAX_EVENTS_PER_ITEM]
        item.priority = NEEDS[item.lead.event_type].priority
        self.changed[item.id] = item

    def _mark(self, item: Item, event: Record) -> None:
        assert event.actor_id
        status, until = Status(event.payload["status"]), event.payload.get("snoozedUntil")
        mark = Mark(item_id=item.id, person_id=event.actor_id, status=status, snoozed_until=until)
        self.marks[item.id, event.actor_id] = mark
        if event.actor_id == self.owner_id:
            item.closed_by_owner = status in CLOSED
            self.changed[item.id] = item


def save(inboxes: list[Inbox]) -> None:
    # In order of opening, so that a session's old item is resolved before its new one is written.
    if items := [item for inbox in inboxes for item in inbox.changed.values()]:
        fields = ["concerns", "source_event_ids", "priority", "resolved_at", "closed_by_owner"]
        Item.objects.bulk_create(items, update_conflicts=True, unique_fields=["id"], update_fields=fields)
    if woken := [item_id for inbox in inboxes for item_id in inbox.woken]:
        Mark.objects.filter(item__in=woken).delete()
    if marks := [mark for inbox in inboxes for mark in inbox.marks.values()]:
        Mark.objects.bulk_create(
            marks,
            update_conflicts=True,
            unique_fields=["item", "person"],
            update_fields=["status", "snoozed_until"],
        )
