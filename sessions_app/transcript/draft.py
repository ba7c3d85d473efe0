"""Applies a reader's steps to a thread, given only the stored messages that they touch."""

from collections.abc import Iterable
from copy import copy
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from msgspec.structs import replace

from config import limits
from sessions_app.transcript.ids import derive
from sessions_app.transcript.text import clean, label, one_line
from sessions_app.transcript.values import Entry, PlanStep, Request, Result, Status, Step, Supersede

MAX_TOKENS = 2**40


class Holder(NamedTuple):
    """The file, and the generation of it, that holds a message."""

    source_id: UUID
    generation: int


class Draft:
    def __init__(self, thread_id: UUID, length: int = 0) -> None:
        self.thread_id = thread_id
        self.length = length
        self.entries: dict[str, Entry] = {}
        self.holders: dict[str, Holder] = {}
        self.requests: dict[str, Request] = {}
        # As they were loaded. A stored value is never changed in place, so these stay as they were.
        self.stored: dict[str, Entry] = {}
        self.stored_holders: dict[str, Holder] = {}
        self.stored_requests: dict[str, Request] = {}
        self.latest: datetime | None = None
        self._keys: dict[int, str] = {}

    def load(self, entry: Entry, holder: Holder) -> None:
        self.entries[entry.key] = self.stored[entry.key] = entry
        self.holders[entry.key] = self.stored_holders[entry.key] = holder
        self._keys[entry.index] = entry.key

    def load_request(self, request: Request) -> None:
        self.requests[request.key] = self.stored_requests[request.key] = request

    def at(self, index: int) -> Entry | None:
        return self.entries[self._keys[index]] if index in self._keys else None

    def changed(self) -> list[Entry]:
        entries = (entry for key, entry in self.entries.items() if entry != self.stored.get(key))
        return sorted(entries, key=lambda entry: entry.index)

    def apply(self, steps: Iterable[Step], holder: Holder, undated: datetime) -> None:
        for step in steps:
            if isinstance(step, Request):
                self._bill(step)
            elif isinstance(step, Entry):
                self._put(_cleaned(step), holder, undated)
            elif isinstance(step, Result):
                self._finish(step)
            else:
                self._supersede(step)

    def drop_unseen(self, holder: Holder) -> bool:
        """Supersede what a rewritten file no longer holds, unless it has none of this thread at all."""
        if holder not in self.holders.values():
            return False
        for key, held in self.holders.items():
            if held.source_id == holder.source_id and held.generation < holder.generation:
                self.entries[key] = replace(self.entries[key], superseded=True)
        return True

    def _put(self, entry: Entry, holder: Holder, undated: datetime) -> None:
        if old := self.entries.get(entry.key):
            held = self.holders[entry.key]
            rewritten = held.source_id == holder.source_id and held.generation < holder.generation
            if rewritten:
                self.holders[entry.key] = holder
            self.entries[entry.key] = _merged(old, entry, rewritten=rewritten)
        else:
            previous = self.at(self.length)
            self.length += 1
            entry.id, entry.index = derive(self.thread_id, entry.key), self.length
            entry.at = entry.at or (previous.at if previous else undated)
            self.entries[entry.key], self.holders[entry.key] = entry, holder
            self._keys[entry.index] = entry.key
        self._saw(entry.at)

    def _finish(self, result: Result) -> None:
        old = self.entries.get(label(result.key))
        if not old or not old.detail.tool:
            return
        tool = copy(old.detail.tool)
        entry = self.entries[old.key] = replace(old, detail=replace(old.detail, tool=tool))
        tool.status = result.status or tool.status
        if result.output is not None:
            entry.output = clean(result.output, limits.MAX_OUTPUT_CHARS)
        if result.body is not None:
            entry.body = clean(result.body, limits.MAX_OUTPUT_CHARS)
        if result.text is not None:
            entry.text = one_line(result.text)
        if result.exit_code is not None:
            tool.exit_code = result.exit_code
        if result.paths is not None:
            tool.paths = _paths(result.paths)
        if result.plan is not None:
            tool.plan = _plan(result.plan)
        if result.child is not None:
            tool.child = label(result.child)
        if result.images and not entry.detail.images:
            entry.detail.images = [result.images]
        self._saw(result.at)

    def _supersede(self, step: Supersede) -> None:
        first, last = self.entries.get(label(step.first)), self.entries.get(label(step.last))
        for index in range(first.index, last.index + 1) if first and last else ():
            if (entry := self.at(index)) and entry.superseded != step.superseded:
                self.entries[entry.key] = replace(entry, superseded=step.superseded)

    def _bill(self, request: Request) -> None:
        key = label(request.key)
        old = self.requests.get(key) or Request(key, calls=0)
        self.requests[key] = Request(
            key,
            label(request.model) or old.model,
            _most(old.input_tokens, request.input_tokens),
            _most(old.output_tokens, request.output_tokens),
            _most(old.cache_read_tokens, request.cache_read_tokens) or 0,
            _most(old.cache_write_tokens, request.cache_write_tokens) or 0,
            _most(old.calls, request.calls) or 0,
            request.failed or old.failed,
            request.replayed or old.replayed,
        )

    def _saw(self, time: datetime | None) -> None:
        if time and (not self.latest or time > self.latest):
            self.latest = time


def _most(old: int | None, new: int | None) -> int | None:
    return old if new is None or new < (old or 0) or new > MAX_TOKENS else new


def _cleaned(entry: Entry) -> Entry:
    entry = copy(entry)
    entry.key, entry.model = label(entry.key), label(entry.model)
    entry.request, entry.mark = label(entry.request), label(entry.mark)
    entry.text = clean(entry.text, limits.MAX_TEXT_CHARS)
    entry.body = clean(entry.body, limits.MAX_OUTPUT_CHARS)
    entry.output = clean(entry.output, limits.MAX_OUTPUT_CHARS)
    entry.thinking = clean(entry.thinking, limits.MAX_OUTPUT_CHARS)
    if tool := entry.detail.tool:
        tool.name, tool.child, tool.agent_type = label(tool.name), label(tool.child), label(tool.agent_type)
        tool.paths, tool.plan = _paths(tool.paths), tool.plan and _plan(tool.plan)
    elif (compaction := entry.detail.compaction) and compaction.trigger:
        compaction.trigger = label(compaction.trigger)
    return entry


def _paths(paths: list[str]) -> list[str]:
    return [clean(path, limits.MAX_PATH_CHARS) for path in paths]


def _plan(steps: list[PlanStep]) -> list[PlanStep]:
    return [PlanStep(one_line(step.text), step.status) for step in steps]


def _merged(old: Entry, new: Entry, *, rewritten: bool) -> Entry:
    """A repeated record, or an older copy from another machine, must take nothing away."""
    if new.detail.unattributed and not new.request and old.request:
        return old
    detail = copy(new.detail)
    detail.images, detail.exchange = (
        old.detail.images or detail.images,
        old.detail.exchange or detail.exchange,
    )
    if detail.ends_turn is None:
        detail.ends_turn = old.detail.ends_turn
    merged = replace(new, id=old.id, index=old.index, at=old.at, detail=detail)
    merged.superseded, merged.replayed = old.superseded and not rewritten, old.replayed or new.replayed
    merged.thinking, merged.output = new.thinking or old.thinking, new.output or old.output
    if new.text in old.text and not rewritten:
        merged.text = old.text
    if old.tool and new.tool and new.tool.status == Status.RUNNING != old.tool.status:
        merged.text, merged.body, detail.tool = old.text, old.body, old.tool
    return merged
