"""Extracts, and the ledger that they merge into."""

from datetime import datetime
from enum import StrEnum
from uuid import UUID

from msgspec import Struct


class Section(StrEnum):
    GOAL = "goal"
    NOW = "now"
    PLAN = "plan"
    DONE = "done"
    BLOCKERS = "blockers"
    DECISIONS = "decisions"
    TIMELINE = "timeline"


class TimelineKind(StrEnum):
    MILESTONE = "milestone"
    DECISION = "decision"
    ERROR = "error"
    NEEDS_INPUT = "needs-input"
    WORK = "work"
    PROMPT = "prompt"


class Statement(Struct, frozen=True, omit_defaults=True):
    """Something the model said, anchored by a quote that was found in this message."""

    section: Section
    text: str
    quote: str
    message_id: UUID
    kind: TimelineKind = TimelineKind.WORK
    vouches_for: tuple[str, ...] = ()


class Closing(Struct, frozen=True):
    """The reconciling call found that the message `by` settles this open item."""

    text: str
    message_id: UUID
    by: UUID


class Extract(Struct, omit_defaults=True):
    statements: list[Statement] = []
    dropped: int = 0
    # It reached the end of the thread as that then stood, so it could speak of the present.
    is_tail: bool = False
    closings: list[Closing] = []


class Doubt(Struct, rename="camel"):
    """What the tool calls show against a claim that the tests or the build pass."""

    check: str  # "tests" or "build"
    reason: str  # "failed", "edited_after" or "never_ran"
    text: str
    message_id: UUID | None  # the evidence
    index: int | None


class LedgerItem(Struct, rename="camel", kw_only=True):
    text: str
    quote: str
    message_id: UUID
    index: int
    # The checks that it says have passed, and what speaks against that when the summary is read.
    vouches_for: tuple[str, ...] = ()
    doubts: list[Doubt] = []


class TimelineEntry(LedgerItem, kw_only=True):
    kind: TimelineKind
    at: datetime | None
    superseded: bool


class Ledger(Struct):
    goal: LedgerItem | None
    now: LedgerItem | None
    plan: list[LedgerItem]
    done: list[LedgerItem]
    blockers: list[LedgerItem]
    decisions: list[LedgerItem]
    timeline: list[TimelineEntry]

    def items(self) -> list[LedgerItem]:
        single = [item for item in (self.goal, self.now) if item]
        return [*single, *self.plan, *self.done, *self.blockers, *self.decisions, *self.timeline]


class CoveredRange(Struct, rename="camel"):
    first: int
    last: int
    last_message_id: UUID


class Coverage(Struct, rename="camel"):
    """What a ledger rests on."""

    ranges: list[CoveredRange] = []
    models: list[str] = []
    dropped_items: int = 0
    written_at: datetime | None = None
