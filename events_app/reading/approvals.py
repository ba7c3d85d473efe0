"""Permission prompts. A hook reports one, and only the transcript shows that it was answered.

The report and the transcript travel separately, so either may arrive first.
"""

from datetime import datetime

from events_app.reading.memory import Call, Memory
from events_app.values import EventType, Provenance, Record
from sessions_app.transcript.values import Action


def is_reported(event: Record) -> bool:
    return event.event_type == EventType.APPROVAL_REQUESTED and event.provenance == Provenance.API


def sift(memory: Memory, concerns: list[Record]) -> list[Record]:
    """The concerns, less the reported approvals that are no longer waiting."""
    seen, memory.approvals = memory.approvals, {}
    left = []
    for concern in concerns:
        if not is_reported(concern) or _waits(memory, concern, seen.get(concern.idempotency_key)):
            left.append(concern)
    return left


def _waits(memory: Memory, approval: Record, called_at: datetime | None) -> bool:
    asked_at = called_at or approval.position
    if memory.exited_at >= max(asked_at, memory.active_at):
        return False
    moved_on = called_at is not None or memory.moved_at > asked_at
    calls = _about(approval, [call for call in memory.calls.values() if call.at <= asked_at or not moved_on])
    if not calls:
        return not moved_on
    memory.approvals[approval.idempotency_key] = max(asked_at, *(call.at for call in calls))
    # The transcript raises a question or a plan itself, and says more about it.
    return any(call.action not in (Action.ASK, Action.PROPOSE) for call in calls)


def _about(approval: Record, calls: list[Call]) -> list[Call]:
    """Hooks and transcripts do not always give a tool the same name."""
    named = [call for call in calls if call.name == approval.payload.get("toolName")]
    return named or [call for call in calls if call.action != Action.SPAWN]
