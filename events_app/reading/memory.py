"""What the recorder remembers of a session between uploads. Its size does not grow with the session."""

from datetime import UTC, datetime
from enum import StrEnum
from uuid import UUID

from msgspec import Struct

from events_app.values import Record
from sessions_app.transcript.values import Action

NEVER = datetime(1970, 1, 1, tzinfo=UTC)


class Phase(StrEnum):
    WORKING = "working"
    DONE = "done"
    FAILED = "failed"


class Line(Struct, array_like=True):
    text: str = ""
    message_id: UUID | None = None


class Call(Struct, array_like=True):
    """A tool call with no result yet."""

    thread_id: UUID
    name: str
    action: Action
    subject: str
    at: datetime


class Memory(Struct, omit_defaults=True):
    # The main thread: its last message that belongs to a turn, where that turn began, and how it stands.
    index: int = 0
    turn_start: int = 0
    phase: Phase = Phase.DONE
    line: Line | None = None
    failing_test: Line | None = None
    # Status events from the end of a partial upload. What follows them decides their attention.
    held: list[Record] = []
    tentative: Record | None = None  # that of a reply which more work may yet follow

    calls: dict[UUID, Call] = {}
    busy_subagents: dict[UUID, datetime] = {}  # each one's latest activity
    # When a tool last finished or a turn began or ended, and when the agent was last stopped or exited.
    moved_at: datetime = NEVER
    interrupted_at: datetime = NEVER
    exited_at: datetime = NEVER
    active_at: datetime = NEVER
    # For each reported approval whose call has shown up in the transcript, by key: when it was made.
    approvals: dict[str, datetime] = {}
