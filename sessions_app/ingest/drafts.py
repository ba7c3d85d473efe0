"""Moves drafts between the database and memory, all of an upload's threads at once."""

from collections import defaultdict
from functools import reduce
from operator import attrgetter, or_
from uuid import UUID

from django.db.models import Q
from msgspec.structs import astuple

from sessions_app import bulk
from sessions_app.models import Message, Request, Thread
from sessions_app.transcript import values
from sessions_app.transcript.draft import Draft, Holder
from sessions_app.transcript.ids import derive
from sessions_app.transcript.text import label
from sessions_app.transcript.values import Entry, Kind, Step, Supersede

PLAIN_FIELDS = [name for name in Entry.__struct_fields__ if name != "detail"]
MESSAGE_FIELDS = [*PLAIN_FIELDS, "detail", "action", "thread_id", "revision", "source_id", "generation"]
REQUEST_FIELDS = [*values.Request.__struct_fields__, "id", "thread_id"]


def load(threads: list[Thread], steps: dict[UUID, list[Step]], whole: set[UUID]) -> dict[UUID, Draft]:
    """Drafts holding each thread's last message and whatever its steps name. Those in `whole` hold it all."""
    drafts = {thread.id: Draft(thread.id, thread.message_count) for thread in threads}
    named: dict[type, set[UUID]] = defaultdict(set)
    for thread in threads:
        if thread.last_message_id:
            named[Message].add(thread.last_message_id)
        if thread.message_count or thread.tallies:
            for step in steps[thread.id]:
                keys = (step.first, step.last) if isinstance(step, Supersede) else (step.key,)
                model = Request if isinstance(step, values.Request) else Message
                named[model].update(derive(thread.id, label(key)) for key in keys)
    _load_messages(drafts, Q(id__any=list(named[Message])) if named[Message] else None)
    spans = [Q(thread=id) for id in whole] + [span for id in drafts if (span := _span(drafts[id], steps[id]))]
    _load_messages(drafts, reduce(or_, spans) if spans else None)
    if named[Request]:
        rows = Request.objects.filter(id__any=list(named[Request]))
        for thread_id, *row in rows.values_list("thread_id", *values.Request.__struct_fields__):
            drafts[thread_id].load_request(values.Request(*row))
    return drafts


def _span(draft: Draft, steps: list[Step]) -> Q | None:
    """The stored messages that may be superseded or restored."""
    firsts = (draft.stored.get(label(step.first)) for step in steps if isinstance(step, Supersede))
    start = min((entry.index for entry in firsts if entry), default=None)
    return None if start is None else Q(thread=draft.thread_id, index__gte=start)


def _load_messages(drafts: dict[UUID, Draft], where: Q | None) -> None:
    if where:
        rows = Message.objects.filter(where).values_list(
            "thread_id", "source_id", "generation", *Entry.__struct_fields__
        )
        for thread_id, source_id, generation, key, kind, *rest in rows:
            drafts[thread_id].load(Entry(key, Kind(kind), *rest), Holder(source_id, generation))


def save(drafts: list[tuple[Thread, Draft]]) -> None:
    """A changed row is deleted and copied in again with the new ones, so each table has one way in."""
    plain = attrgetter(*PLAIN_FIELDS)
    messages, requests, stale_messages, stale_requests = [], [], [], []
    for thread, draft in drafts:
        for key, entry in draft.entries.items():
            if key in draft.stored:
                if entry == draft.stored[key] and draft.holders[key] == draft.stored_holders[key]:
                    continue
                stale_messages.append(entry.id)
            action = entry.detail.tool.action if entry.detail.tool else ""
            stamp = (thread.id, thread.revision, *draft.holders[key])
            messages.append((*plain(entry), bulk.jsonb(entry.detail), action, *stamp))
        for key, request in draft.requests.items():
            if request != draft.stored_requests.get(key):
                requests.append((*astuple(request), request_id := derive(thread.id, key), thread.id))
                if key in draft.stored_requests:
                    stale_requests.append(request_id)
    for model, stale, fields, rows in (
        (Message, stale_messages, MESSAGE_FIELDS, messages),
        (Request, stale_requests, REQUEST_FIELDS, requests),
    ):
        if stale:
            model.objects.filter(id__any=stale).delete()
        bulk.copy(model, fields, rows)
