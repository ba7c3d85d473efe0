"""Decides whose history is whose, among sessions that hold copies of the same messages."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cmp_to_key


@dataclass
class Relative:
    source_id: str
    parent: str  # as its file names it
    messages: dict[str, datetime]  # the main thread's keys and times, in order
    requests: set[str]
    origin: "Relative | None" = None
    replayed: set[str] = field(default_factory=set)
    replayed_requests: set[str] = field(default_factory=set)


def settle(family: list[Relative]) -> None:
    """Give each its origin and its replayed keys. The order they come in makes no difference."""
    by_name = {each.source_id: each for each in family}
    ordered = sorted(sorted(family, key=lambda each: each.source_id), key=cmp_to_key(_compare))
    ordered.sort(key=lambda each: _named_ancestors(each, by_name))
    for position, relative in enumerate(ordered):
        most = 0
        for elder in ordered[:position]:
            shared = relative.messages.keys() & elder.messages.keys()
            if len(shared) > most:
                relative.origin, most = elder, len(shared)
            if shared:
                relative.replayed |= shared
                relative.replayed_requests |= relative.requests & elder.requests
        if (parent := by_name.get(relative.parent)) and parent in ordered[:position]:
            relative.origin = parent


def _named_ancestors(relative: Relative, by_name: dict[str, Relative]) -> int:
    seen = {relative.source_id}
    while relative.parent in by_name and relative.parent not in seen:
        relative = by_name[relative.parent]
        seen.add(relative.source_id)
    return len(seen)


def _compare(one: Relative, other: Relative) -> int:
    first, second = _seniority(one, other), _seniority(other, one)
    return (first > second) - (first < second)


def _seniority(relative: Relative, other: Relative) -> tuple[bool, float]:
    """Lower is older: it holds history from before the shared part, is a prefix, or diverged first."""
    opens_with_copy = next(iter(relative.messages), None) in other.messages
    own = (time for key, time in relative.messages.items() if key not in other.messages)
    diverged = next(own, None)
    return opens_with_copy, diverged.timestamp() if diverged else 0
