"""Keeps a thread's counts, usage and facts, and what its session shows of them."""

from collections.abc import Iterable
from datetime import datetime

from sessions_app.ingest.changes import ThreadChange
from sessions_app.models import Session, Thread
from sessions_app.transcript import facts, usage
from sessions_app.transcript.draft import Draft
from sessions_app.transcript.findings import TitleRank
from sessions_app.transcript.text import one_line
from sessions_app.transcript.values import TYPED, Action, Entry, Kind

TITLE_CHARS = 120


def take_in(thread: Thread, draft: Draft, now: datetime) -> ThreadChange | None:
    """Move the thread on by what changed in its draft."""
    entries = draft.changed()
    requests = [(draft.stored_requests.get(key), new) for key, new in draft.requests.items()]
    requests = [(old, new) for old, new in requests if old != new]
    if not entries and not requests:
        return None
    for old, new in requests:
        if old:
            usage.count(thread.tallies, old, -1)
        usage.count(thread.tallies, new)
    before = [draft.stored[entry.key] for entry in entries if entry.key in draft.stored]
    _count(thread, before, -1)
    _count(thread, entries, 1)
    thread.facts = facts.advance(thread.facts, entries)
    thread.revision += 1
    rewritten = any(old.superseded != draft.entries[old.key].superseded for old in before)
    change = ThreadChange(
        thread, entries, draft.at(thread.message_count), thread.message_count + 1, rewritten
    )
    if last := draft.at(draft.length):
        thread.message_count, thread.last_message_id = last.index, last.id
    if entries:
        thread.started_at = thread.started_at or entries[0].at
        # A machine whose clock runs ahead must not keep its sessions at the top of the list.
        latest = min(draft.latest or entries[-1].at or now, now)
        thread.last_activity_at = max(thread.last_activity_at or latest, latest)
    return change


def show(session: Session, change: ThreadChange, history_before: datetime) -> None:
    thread = change.thread
    session.started_at = min(filter(None, (session.started_at, thread.started_at)), default=None)
    session.last_activity_at = max(
        filter(None, (session.last_activity_at, thread.last_activity_at)), default=None
    )
    if thread.id != session.main_thread_id:
        return
    session.message_count = thread.message_count
    for entry in change.entries:
        if entry.index < change.first_new:
            continue
        if entry.kind in TYPED or entry.replayed:
            session.known_through = entry.index
        if entry.at and entry.at < history_before:
            session.history_through = entry.index
        if session.title_rank < TitleRank.FIRST_PROMPT:
            _name(session, entry)


def _name(session: Session, entry: Entry) -> None:
    """The first prompt, or the first command that set the agent to work."""
    if entry.kind in TYPED:
        session.title = one_line(entry.text, TITLE_CHARS)
    if session.title and entry.kind in (Kind.PROMPT, Kind.REPLY, Kind.TOOL):
        session.title_rank = TitleRank.FIRST_PROMPT


def _count(thread: Thread, entries: Iterable[Entry], sign: int) -> None:
    for entry in entries:
        if entry.replayed:
            continue
        if entry.kind == Kind.TOOL:
            thread.tool_calls += sign
        elif entry.kind in TYPED:
            thread.prompts += sign
            thread.superseded += sign * entry.superseded
        elif entry.kind == Kind.COMPACTION:
            thread.compactions += sign


def replace_plan(thread: Thread) -> None:
    """After a rewind, the plan is the last one still in the history."""
    plans = thread.messages.filter(action=Action.PLAN, superseded=False, replayed=False)
    thread.facts.plan = facts.advance(facts.Facts(), plans.order_by("-index")[:20].entries()).plan


def recount(session: Session, thread: Thread) -> None:
    """Start again from the main thread's stored messages, after some proved to be replayed, or not to be."""
    thread.prompts = thread.tool_calls = thread.compactions = thread.superseded = session.known_through = 0
    thread.facts = facts.Facts()
    thread.tallies = usage.tally_of(thread.requests.plain())
    for entries in thread.messages.in_batches(thread.message_count):
        _count(thread, entries, 1)
        thread.facts = facts.advance(thread.facts, entries)
        known = [entry.index for entry in entries if entry.kind in TYPED or entry.replayed]
        session.known_through = max(known, default=session.known_through)
