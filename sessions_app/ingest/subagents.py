"""Attaches subagents to their spawning calls, whichever arrives first."""

from collections import defaultdict
from uuid import UUID

from django.db.models import Q

from sessions_app.ingest.changes import SessionChange, ThreadChange
from sessions_app.models import Message, Thread
from sessions_app.transcript import spawns
from sessions_app.transcript.text import one_line
from sessions_app.transcript.values import Action, Entry, Kind, ThreadKind

# A brief may follow a notice or two.
OPENING = 3


def attach(changes: list[SessionChange]) -> None:
    due = [change for change in changes if any(map(_bears_on_spawns, change.threads))]
    if not due:
        return
    in_hand = {each.thread.id: each.thread for change in due for each in change.threads}
    stored = Thread.objects.filter(session__in=[change.session.id for change in due]).defer(
        "facts", "tallies"
    )
    threads = {thread.id: in_hand.get(thread.id, thread) for thread in stored.order_by("started_at", "key")}
    children = [thread for thread in threads.values() if thread.kind == ThreadKind.SUBAGENT]
    if not children:
        return
    briefs, calls = _briefs_and_calls(threads, children)
    families: dict[UUID, list[spawns.Child]] = defaultdict(list)
    for each in children:
        families[each.session_id].append(
            spawns.Child(each.id, each.key, each.spawn_key, briefs.get(each.id, ""))
        )
    pairs = {
        id: call for key, family in families.items() for id, call in spawns.pair(family, calls[key]).items()
    }
    changed = [child for child in children if _attach(child, pairs.get(child.id), briefs.get(child.id, ""))]
    Thread.objects.bulk_update(changed, ["spawn_message_id", "label", "agent_type"])


def _bears_on_spawns(change: ThreadChange) -> bool:
    opens = change.thread.kind == ThreadKind.SUBAGENT and change.first_new <= OPENING
    return opens or any(entry.tool and entry.tool.action == Action.SPAWN for entry in change.entries)


def _briefs_and_calls(
    threads: dict[UUID, Thread], children: list[Thread]
) -> tuple[dict[UUID, str], dict[UUID, list[spawns.Call]]]:
    wanted = Q(thread__any=list(threads), action=Action.SPAWN)
    wanted |= Q(thread__any=[child.id for child in children], index__lte=OPENING, kind=Kind.BRIEF)
    rows = Message.objects.filter(wanted).order_by("at", "index")
    briefs: dict[UUID, str] = {}
    calls: dict[UUID, list[spawns.Call]] = defaultdict(list)
    for thread_id, id, key, kind, text, body, detail in rows.values_list(
        "thread_id", "id", "key", "kind", "text", "body", "detail"
    ):
        if kind == Kind.BRIEF:
            briefs.setdefault(thread_id, text)
        else:
            entry = Entry(key, Kind.TOOL, text, body=body, detail=detail, id=id)
            calls[threads[thread_id].session_id].append(spawns.Call(thread_id, entry))
    return briefs, calls


def _attach(child: Thread, call: Entry | None, brief: str) -> bool:
    before = (child.spawn_message_id, child.label, child.agent_type)
    child.spawn_message_id = call.id if call else None
    if call and call.tool:
        child.label, child.agent_type = call.text or child.label, call.tool.agent_type or child.agent_type
    child.label = child.label or one_line(brief, 80)
    return before != (child.spawn_message_id, child.label, child.agent_type)
