"""The vocabulary of the log, and an event as a plain value."""

from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple
from uuid import UUID

from msgspec import Struct

# The scope of the hub's own keys. A posted key has its poster's id as its scope.
HUB = UUID(int=0)


class EventType(StrEnum):
    """The types that the hub knows. A client may post others."""

    APPROVAL_REQUESTED = "approval_requested"
    BLOCKED = "blocked"
    NEEDS_DECISION = "needs_decision"
    FAILED = "failed"
    NEEDS_REVIEW = "needs_review"
    COMPLETED = "completed"
    PROGRESS = "progress"
    SESSION_ENDED = "session_ended"
    COMMIT = "commit"
    PULL_REQUEST = "pull_request"
    VALIDATION_ERROR = "validation_error"
    LINK_SEEN = "link_seen"
    PIN = "operator_pin"
    UNPIN = "operator_unpin"
    INBOX_ACTION = "inbox_action"
    RESOLVED = "attention_resolved"
    CONVO_TURN = "convo_turn"


# Only the hub writes these, and the All tab leaves them out.
BOOKKEEPING = (
    EventType.LINK_SEEN,
    EventType.PIN,
    EventType.UNPIN,
    EventType.INBOX_ACTION,
    EventType.RESOLVED,
    EventType.CONVO_TURN,
)


class Provenance(StrEnum):
    NOTIFY = "notify"  # the agent's status line
    TRANSCRIPT = "transcript"
    API = "api"  # a hook, CI or another REST client
    PERSON = "person"
    HUB = "hub"
    OVERSEER = "overseer"


SOURCE_KINDS = {
    Provenance.NOTIFY: "worker",
    Provenance.TRANSCRIPT: "worker",
    Provenance.API: "channel",
    Provenance.PERSON: "operator",
    Provenance.HUB: "system",
    Provenance.OVERSEER: "overseer",
}


class Need(NamedTuple):
    """What an event of some type asks of a person."""

    category: str
    priority: int
    severity: int
    reason: str
    suggestion: str


NEEDS: dict[str, Need] = {
    EventType.APPROVAL_REQUESTED: Need(
        "APPROVAL", 10, 5, "The agent is waiting for approval", "Approve or decline it in the agent"
    ),
    EventType.BLOCKED: Need(
        "BLOCKED", 20, 4, "The work is blocked", "Clear the blocker, then tell the agent"
    ),
    EventType.NEEDS_DECISION: Need("QUESTION", 30, 4, "A question has no answer yet", "Answer in the agent"),
    EventType.FAILED: Need("ERROR", 35, 4, "The work ended in a failure", "Read the failure, then retry"),
    EventType.NEEDS_REVIEW: Need("REVIEW", 40, 3, "The work is waiting for review", "Review the work"),
    EventType.COMPLETED: Need("FINALE", 50, 2, "The work is done and left you a next step", ""),
}


class Record(Struct, kw_only=True):
    """An event's columns. `id` is 0 until the log has taken it."""

    id: int = 0
    event_type: str
    idempotency_key: str
    key_scope: UUID = HUB
    provenance: Provenance
    at: datetime
    summary: str
    payload: dict[str, Any] = {}
    attention: bool = False
    session_id: UUID | None
    message_id: UUID | None = None
    actor_id: UUID | None = None
    private: bool = False
    quoted_session_ids: list[UUID] = []

    @property
    def action(self) -> str:
        """The next step that its author named."""
        return self.payload.get("action", "")

    @property
    def position(self) -> datetime:
        """Where a posted event stands on the transcript's clock."""
        return datetime.fromisoformat(self.payload["after"])

    @property
    def needs_person(self) -> bool:
        return self.event_type in NEEDS and (self.event_type != EventType.COMPLETED or bool(self.action))


def message_key(session_id: UUID, message_id: UUID, name: str) -> str:
    return f"session:{session_id}:message:{message_id}:{name}"


Records = list[Record]
