"""What code can read from a thread without a model."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import TypeVar
from uuid import UUID

from msgspec import Struct

from sessions_app.transcript import commands, links, status_line
from sessions_app.transcript.commands import Check
from sessions_app.transcript.text import one_line, unmarked
from sessions_app.transcript.values import TYPED, Action, Entry, Kind, PlanStep, Status, Tool

MAX_FILES = 200
MAX_ITEMS = 30
QUOTE_CHARS = 400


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


F = TypeVar("F", bound=Fact)
Placed = TypeVar("Placed", Fact, Run, Plan)


def advance(facts: Facts, entries: Iterable[Entry]) -> Facts:
    """Take in new or changed messages. Seeing one twice, or late, makes no difference."""
    new = _read(sorted((entry for entry in entries if not entry.replayed), key=lambda entry: entry.index))
    return Facts(
        plan=_later(facts.plan, new.plan),
        files_changed=_merge(facts.files_changed, new.files_changed, MAX_FILES),
        failed_commands=_merge(facts.failed_commands, new.failed_commands, key=lambda run: run.index),
        commits=_merge(facts.commits, new.commits, key=lambda commit: (commit.index, commit.text)),
        pull_requests=_merge(facts.pull_requests, new.pull_requests),
        links=_merge(facts.links, new.links),
        last_test=_later(facts.last_test, new.last_test),
        last_build=_later(facts.last_build, new.last_build),
        last_prompt=_later(facts.last_prompt, new.last_prompt),
        last_reply=_later(facts.last_reply, new.last_reply),
    )


def _read(entries: list[Entry]) -> Facts:
    facts = Facts()
    prompt = reply = None
    for entry in entries:
        if tool := entry.tool:
            if tool.status in (Status.OK, Status.FAILED):
                _read_step(facts, entry, tool)
        elif entry.text and (entry.kind in TYPED or entry.kind == Kind.REPLY):
            facts.links += [_fact(entry, url) for url in links.find(entry.text)]
            prompt, reply = (prompt, entry) if entry.kind == Kind.REPLY else (entry, reply)
    if prompt:
        facts.last_prompt = _fact(prompt, one_line(prompt.text, QUOTE_CHARS))
    if reply:
        prose, line, _ = status_line.parse(reply.text)
        said = one_line(prose or (line.summary if line else ""), QUOTE_CHARS)
        facts.last_reply = _fact(reply, unmarked(said))
    return facts


def _read_step(facts: Facts, entry: Entry, tool: Tool) -> None:
    if tool.status == Status.OK:
        if tool.plan is not None and not entry.superseded:
            facts.plan = Plan(tool.plan, entry.id, entry.index)
        if tool.action == Action.EDIT:
            facts.files_changed += [_fact(entry, path) for path in tool.paths]
    if tool.action == Action.SHELL:
        checks = commands.checks(entry)
        if Check.TEST in checks:
            facts.last_test = _run(entry, tool, failed=checks[Check.TEST])
        if Check.BUILD in checks:
            facts.last_build = _run(entry, tool, failed=checks[Check.BUILD])
        if any(checks.values()) or commands.exited_badly(entry):
            facts.failed_commands.append(_run(entry, tool, failed=True))
        facts.commits += [_fact(entry, str(commit)) for commit in commands.commits(entry)]
    if tool.action in (Action.SHELL, Action.OTHER) and (url := commands.pull_request(entry)):
        facts.pull_requests.append(_fact(entry, url))


def _fact(entry: Entry, text: str) -> Fact:
    return Fact(text, entry.id, entry.index, entry.at)


def _run(entry: Entry, tool: Tool, *, failed: bool) -> Run:
    return Run(entry.text, entry.id, entry.index, entry.at, failed, tool.exit_code)


def _later(old: Placed | None, new: Placed | None) -> Placed | None:
    return new if new and (not old or new.index >= old.index) else old


def _merge(
    old: list[F], new: list[F], limit: int = MAX_ITEMS, key: Callable[[F], object] = lambda fact: fact.text
) -> list[F]:
    """The latest fact for each key, and of those the latest few."""
    if not new:
        return old
    latest: dict[object, F] = {}
    for fact in sorted(old + new, key=lambda fact: (fact.index, fact.text)):
        latest.pop(key(fact), None)
        latest[key(fact)] = fact
    return list(latest.values())[-limit:]
