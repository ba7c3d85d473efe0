"""Reads a transcript as the hub does, with no database."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import pairwise
from uuid import UUID

import msgspec

from sessions_app.readers import READERS
from sessions_app.readers.base import NeedsHistory
from sessions_app.transcript.draft import Draft, Holder
from sessions_app.transcript.findings import Findings
from sessions_app.transcript.ids import derive
from sessions_app.transcript.records import read_lines

NOBODY = UUID(int=0)


@dataclass
class Read:
    drafts: dict = field(default_factory=dict)  # by session and thread key
    sessions: dict = field(default_factory=dict)  # the last description of each
    damaged: int = 0
    unknown: int = 0

    def entries(self, thread=""):
        [draft] = [draft for (_, key), draft in self.drafts.items() if key == thread]
        return draft.changed()

    @property
    def everything(self):
        return {key: (draft.changed(), draft.requests) for key, draft in self.drafts.items()}


def read(format, data, cuts=(), *, path="/transcripts/file.jsonl", hints=None):
    """`cuts` are the line numbers at which one upload ends and the next begins."""
    lines = [(str(number), line) for number, line in enumerate(data.split(b"\n"))]
    edges = sorted({0, len(lines), *(cut % len(lines) for cut in cuts)})
    reader, result = READERS[format](path=path, hints=hints or {}), Read()
    for start, end in pairwise(edges):
        try:
            read_lines(reader, lines[start:end], found := Findings())
        except NeedsHistory:
            reader = READERS[format](path=path, hints=hints or {})
            read_lines(reader, lines[:start], Findings())
            read_lines(reader, lines[start:end], found := Findings())
        reader.forget()
        reader = msgspec.msgpack.decode(msgspec.msgpack.encode(reader), type=type(reader))
        result.damaged += found.damaged
        result.unknown += found.unknown
        result.sessions |= found.sessions
        for name, session in found.sessions.items():
            for key, thread in session.threads.items():
                draft = result.drafts.setdefault((name, key), Draft(derive(NOBODY, f"{name}/{key}")))
                draft.apply(thread.steps, Holder(NOBODY, 0), datetime(2026, 1, 1, tzinfo=UTC))
    return result
