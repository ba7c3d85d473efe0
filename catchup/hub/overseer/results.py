"""What the overseer's tools return."""

from datetime import datetime
from typing import Self
from uuid import UUID

from msgspec import Struct

from events_app.api.shapes import InboxItem, SystemEvent
from sessions_app.models import Session
from sessions_app.transcript.facts import Fact, Plan, Run


class Worker(Struct, rename="camel"):
    """A session, seen as an agent at work."""

    session_id: UUID
    source_id: str
    title: str
    project: str
    agent: str
    owner: str
    machine: str | None
    state: str
    headline: str
    message_id: UUID | None
    last_activity_at: datetime | None

    @classmethod
    def of(cls, session: Session) -> Self:
        """Select its `owner` and `device` along with it."""
        return cls(
            session_id=session.id,
            source_id=session.source_id,
            title=str(session),
            project=session.project,
            agent=session.agent,
            owner=session.owner.username,
            machine=str(session.device) if session.device else None,
            state=session.state,
            headline=session.headline,
            message_id=session.headline_message_id,
            last_activity_at=session.last_activity_at,
        )


class Workers(Struct):
    workers: list[Worker]
    more: bool


class Events(Struct):
    events: list[SystemEvent]
    more: bool


class Items(Struct):
    items: list[InboxItem]
    more: bool


class SessionState(Struct, rename="camel"):
    session: Worker
    inbox_item: InboxItem | None
    last_prompt: Fact | None
    last_reply: Fact | None
    last_test: Run | None
    plan: Plan | None
    files_changed: list[Fact]


class Output(Struct, rename="camel"):
    message_id: UUID
    index: int
    role: str
    at: datetime | None
    text: str
    tool_status: str | None
    failure: str  # the output of a tool step that failed


class RecentOutput(Struct):
    session: Worker
    messages: list[Output]


class Evidence(Struct, rename="camel"):
    text: str
    at: datetime | None = None
    message_id: UUID | None = None


class Health(Struct, rename="camel"):
    session: Worker
    reported_state: str | None  # the agent's last status line, if it prints them
    observed_state: str
    evidence: list[Evidence]


class Explanation(Struct, rename="camel"):
    item: InboxItem
    explanation: str
    rank: int | None  # from 1; None if the item is not active
    events: list[SystemEvent]
