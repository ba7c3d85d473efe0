"""A session's state, and the one line that says most about it."""

from datetime import datetime
from typing import NamedTuple

from events_app.reading.memory import Line, Memory, Phase
from events_app.values import EventType, Record
from sessions_app.transcript.text import one_line
from sessions_app.transcript.values import Action

NEEDS_YOU = "needs_you"
AWAITS_PERSON = (
    EventType.APPROVAL_REQUESTED,
    EventType.BLOCKED,
    EventType.NEEDS_DECISION,
    EventType.NEEDS_REVIEW,
)


class Standing(NamedTuple):
    state: str
    line: Line
    running_since: datetime | None = None


def of(memory: Memory, concerns: list[Record]) -> Standing:
    """`concerns` are the open events that the owner has not dealt with, most urgent first."""
    if waiting := next((each for each in concerns if each.event_type in AWAITS_PERSON), None):
        return Standing(NEEDS_YOU, Line(one_line(waiting.summary), waiting.message_id))
    line = memory.line or Line()
    if memory.phase == Phase.FAILED:
        return Standing(Phase.FAILED, line)
    if memory.exited_at >= memory.active_at or (memory.phase == Phase.DONE and not memory.busy_subagents):
        return Standing(Phase.DONE, line)
    if memory.calls:
        # A call that spawned a subagent says less than what that subagent is running.
        id, call = min(memory.calls.items(), key=lambda each: (each[1].action == Action.SPAWN, each[1].at))
        text = one_line(f"No result yet from {call.name}: {call.subject}".removesuffix(": "))
        return Standing(Phase.WORKING, Line(text, id), call.at)
    if memory.phase == Phase.DONE:
        count = len(memory.busy_subagents)
        line = Line(f"{count} subagent{'s' * (count > 1)} still working", line.message_id)
    return Standing(Phase.WORKING, line)
