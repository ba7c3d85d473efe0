"""Reads any stretch of a thread's rail, at a cost that does not depend on the thread's length."""

from collections import defaultdict
from collections.abc import Iterator
from typing import cast
from uuid import UUID

from sessions_app.models import Request, Thread
from sessions_app.transcript import rail, status_line, usage, values
from sessions_app.transcript.ids import derive
from sessions_app.transcript.rail import Branch, RailNode
from sessions_app.transcript.values import Action, Entry, Kind, ThreadKind

# Messages read on either side, so that a turn lying across the edge comes out whole and once.
MARGIN = 60
STRIDE = 2000


def between(thread: Thread, first: int, last: int) -> list[RailNode]:
    """The nodes whose messages have these indexes, both included."""
    start = first - MARGIN
    messages = thread.messages.filter(index__range=(start, last + MARGIN)).order_by("index")
    entries = messages.entries(without=("body", "output", "thinking"))
    for entry in entries:
        if entry.kind == Kind.REPLY:
            entry.text = status_line.strip(entry.text)
    branches = {call: list(map(branch_of, children)) for call, children in subagents(thread, entries).items()}
    nodes = rail.build(entries, _requests(thread, entries), branches, _model_before(thread, start))
    return [node for node in nodes if first <= node.index <= last]


def onward(thread: Thread, first: int = 1) -> Iterator[RailNode]:
    for start in range(first, thread.message_count + 1, STRIDE):
        yield from between(thread, start, start + STRIDE - 1)


def subagents(thread: Thread, entries: list[Entry]) -> dict[UUID, list[Thread]]:
    """The threads that these messages spawned, by message."""
    calls = [entry.id for entry in entries if entry.tool and entry.tool.action == Action.SPAWN]
    children = thread.session.threads.filter(kind=ThreadKind.SUBAGENT, spawn_message_id__in=calls)
    by_call = defaultdict(list)
    for child in children.defer("facts").order_by("started_at", "id"):
        by_call[cast(UUID, child.spawn_message_id)].append(child)
    return by_call


def branch_of(thread: Thread) -> Branch:
    return Branch(thread.id, thread.label, thread.agent_type, usage.total(thread.tallies))


def _requests(thread: Thread, entries: list[Entry]) -> dict[str, values.Request]:
    ids = {derive(thread.id, entry.request) for entry in entries if entry.request}
    return {request.key: request for request in Request.objects.filter(id__in=ids).plain()}


def _model_before(thread: Thread, index: int) -> str:
    answers = thread.messages.filter(index__lt=index, superseded=False, kind__in=(Kind.REPLY, Kind.TOOL))
    return answers.exclude(model="").order_by("-index").values_list("model", flat=True).first() or ""
