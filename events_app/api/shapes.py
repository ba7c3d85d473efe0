"""Events and inbox items as the API shows them."""

from datetime import datetime
from typing import Self
from uuid import UUID

from msgspec import Struct

from events_app.models import Event, Item, Status


class SystemEvent(Struct, rename="camel"):
    id: int
    ts: int
    event_type: str
    source_kind: str
    summary: str
    payload_json: str
    provenance: str
    related_session_id: UUID | None
    message_id: UUID | None
    actor: str | None
    idempotency_key: str
    attention_candidate: bool
    severity: int

    @classmethod
    def of(cls, event: Event) -> Self:
        """Select its `actor` along with it."""
        return cls(
            id=event.id,
            ts=round(event.at.timestamp() * 1000),
            event_type=event.event_type,
            source_kind=event.source_kind,
            summary=event.summary,
            payload_json=event.payload_json,
            provenance=event.provenance,
            related_session_id=event.session_id,
            message_id=event.message_id,
            actor=event.actor.username if event.actor else None,
            idempotency_key=event.idempotency_key,
            attention_candidate=event.attention,
            severity=event.severity,
        )


class OneEvent(Struct):
    event: SystemEvent


class InboxItem(Struct, rename="camel"):
    id: int
    status: str
    category: str
    priority: int
    title: str
    project: str
    summary: str
    suggested_action: str
    reason_for_priority: str
    related_session_id: UUID
    message_id: UUID | None
    source_event_ids: list[int]
    opened_at: datetime
    resolved_at: datetime | None
    snoozed_until: datetime | None

    @classmethod
    def of(cls, item: Item) -> Self:
        return cls(
            id=item.id,
            status=item.status,
            category=item.category,
            priority=item.priority,
            title=item.title,
            project=item.session.project,
            summary=item.summary,
            suggested_action=item.suggested_action,
            reason_for_priority=item.reason_for_priority,
            related_session_id=item.session_id,
            message_id=item.lead.message_id,
            source_event_ids=item.source_event_ids,
            opened_at=item.opened_at,
            resolved_at=item.resolved_at,
            snoozed_until=item.snoozed_until if item.status == Status.SNOOZED else None,
        )
