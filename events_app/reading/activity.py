"""What is going on in any thread: calls with no result yet, and subagents at work."""

from datetime import timedelta
from uuid import UUID

from events_app.reading.memory import NEVER, Call, Memory, Phase
from events_app.reading.signals import Signals
from events_app.reading.turns import IN_A_TURN
from sessions_app.transcript.values import Entry, Kind, Status

MAX_CALLS = 50
MAX_SUBAGENTS = 100
# A subagent that was killed leaves no trace of it. Silent this long when the turn ends, it is not at work.
SUBAGENT_SILENCE = timedelta(minutes=30)
# Tools that a subagent ends with, in place of a last reply.
HANDS_IN = ("complete_task", "StructuredOutput")


def follow(memory: Memory, signals: Signals, entries: list[Entry], recent: int) -> None:
    """Messages from the index `recent` on are the thread's latest. Older ones were only amended."""
    thread_id, latest = signals.thread_id, None
    for entry in entries:
        if entry.kind not in IN_A_TURN and entry.kind != Kind.BRIEF:
            continue
        at, tool = signals.time(entry), entry.tool
        if entry.index >= recent:
            latest = entry
        if tool and tool.status == Status.RUNNING:
            memory.calls[entry.id] = Call(thread_id, tool.name, tool.action, entry.text, at)
        elif tool:
            memory.calls.pop(entry.id, None)
            # A step has the time of its call. Its result came no later than the thread's last activity.
            memory.moved_at = max(memory.moved_at, signals.last_activity_at)
        elif entry is latest and (entry.kind != Kind.REPLY or entry.detail.ends_turn):
            memory.calls = {id: call for id, call in memory.calls.items() if call.thread_id != thread_id}
            # The opening prompt cannot be moving on from anything.
            if signals.is_main and memory.active_at > NEVER:
                memory.moved_at = max(memory.moved_at, at)
        memory.active_at = max(memory.active_at, at)
    if latest and _stops(latest):
        memory.busy_subagents.pop(thread_id, None)
    elif not signals.is_main and (latest or thread_id in memory.busy_subagents):
        memory.busy_subagents[thread_id] = signals.last_activity_at


def prune(memory: Memory, main_thread_id: UUID) -> None:
    """Forget what can no longer be running, and keep the rest within bounds."""
    in_turn = memory.phase == Phase.WORKING
    silence = NEVER if in_turn else memory.active_at - SUBAGENT_SILENCE
    horizon = max(memory.interrupted_at, memory.exited_at, silence)
    alive = [(id, at) for id, at in memory.busy_subagents.items() if at > horizon]
    memory.busy_subagents = dict(alive[-MAX_SUBAGENTS:])
    threads = {*memory.busy_subagents, *([main_thread_id] if in_turn else [])}
    running = [(id, call) for id, call in memory.calls.items() if call.thread_id in threads]
    memory.calls = dict(running[-MAX_CALLS:])


def _stops(entry: Entry) -> bool:
    if entry.tool:
        return entry.tool.name in HANDS_IN
    if entry.kind == Kind.REPLY:
        return entry.detail.ends_turn is not False
    return entry.kind in (Kind.ERROR, Kind.INTERRUPT)
