"""What code can read from a thread without a model."""

from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from msgspec import Struct

from sessions_app.transcript.values import Entry, PlanStep


class Fact(Struct, rename="camel"):
    text: str
    message_id: UUID
    index: int
    at: datetime | None


class Run(Fact):
    """A shell command and how it ended."""

    failed: bool
    exit_code: int | None


class Plan(Struct, rename="camel"):
    steps: list[PlanStep]
    message_id: UUID
    index: int


class Facts(Struct, rename="camel"):
    """Each list is in order of arrival and keeps only its latest items."""

    plan: Plan | None = None
    files_changed: list[Fact] = []
    failed_commands: list[Run] = []
    commits: list[Fact] = []
    pull_requests: list[Fact] = []
    links: list[Fact] = []
    last_test: Run | None = None
    last_build: Run | None = None
    last_prompt: Fact | None = None
    last_reply: Fact | None = None


def advance(facts: Facts, entries: Iterable[Entry]) -> Facts:
    """Take in new or changed messages. Seeing one twice, or late, makes no difference."""
    return facts
