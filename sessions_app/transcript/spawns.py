"""Pairs subagents with the calls that spawned them, one to one."""

from collections.abc import Callable
from typing import NamedTuple
from uuid import UUID

from sessions_app.transcript.values import Entry


class Child(NamedTuple):
    id: UUID
    key: str
    spawn_key: str
    brief: str


class Call(NamedTuple):
    thread_id: UUID
    entry: Entry

    @property
    def child(self) -> str:
        return self.entry.tool.child if self.entry.tool else ""


def pair(children: list[Child], calls: list[Call]) -> dict[UUID, Entry]:
    """Both lists are in order of time, so identical briefs pair off in that order."""
    pairs: dict[UUID, Entry] = {}
    free = {call.entry.id: call for call in calls}

    def claim(candidates: Callable[[Child], list[Call]]) -> None:
        for child in children:
            for call in [] if child.id in pairs else candidates(child):
                if call.entry.id in free and call.thread_id != child.id:
                    pairs[child.id] = free.pop(call.entry.id).entry
                    break

    by_key = {call.entry.key: [call] for call in calls}
    by_child = {call.child: [call] for call in reversed(calls)}
    claim(lambda child: by_key.get(child.spawn_key, []))
    claim(lambda child: by_child.get(child.key, []))
    # A call that names its subagent cannot be another's, even if that one's file is missing.
    unnamed = [(call.entry.body.strip(), call) for call in free.values() if not call.child]
    claim(lambda child: [call for body, call in unnamed if body and body == child.brief.strip()])
    claim(lambda child: [call for body, call in unnamed if body and body in child.brief])
    return pairs
