"""One file on this machine, and the pieces of it that the hub lacks."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import zstandard

from catchup.client import exclusions
from catchup.client.collector import documents, lines, opening
from catchup.client.collector.stamps import Shape, Stamp
from sessions_app.protocol import Outcome, Piece, Receipt
from sessions_app.readers.base import Document, Reader

COMPRESSION_LEVEL = 3
# In one database. A session that was forgotten is sent whole, once, when it next changes.
REMEMBERED_DOCUMENTS = 200
# A row's time is taken before its transaction commits.
CLOCK_SLACK_SECONDS = 60


class Outgoing(NamedTuple):
    piece: Piece
    size: int  # in the source's bytes


def key_of(path: str) -> str:
    """The hub's name for a file. Compressing a file does not make it another."""
    return opening.sendable(opening.plain_name(path).replace(os.sep, "/"))


@dataclass(eq=False)
class Source:
    key: str
    path: str
    shape: Shape
    readers: Sequence[type[Reader]]
    named: bool  # on the command line, so it has to be a transcript
    share: bool  # still to be shared

    settled: Shape | None = None  # its shape when it was last dealt with
    problem: str = ""
    identity: opening.Identity | None = None
    memories: dict[str, documents.Memory] = field(default_factory=dict)

    @property
    def family(self) -> str:
        """The same for a session and its subagents, whose uploads would wait for each other on the hub."""
        return self.key.partition("/subagents/")[0].removesuffix(".jsonl")

    def is_stored(self, receipts: dict[str, Receipt]) -> bool:
        if self.key in receipts and receipts[self.key].outcome == Outcome.PURGED:
            return True
        return not self.share and self.shape in _complete_shapes(receipts)

    def backlog(self, receipts: dict[str, Receipt]) -> int:
        """Roughly how many bytes there are to send."""
        if receipt := receipts.get(self.key):
            return self.shape.size - receipt.offset if self.shape.size >= receipt.offset else self.shape.size
        return max(self.shape.size - max((shape.size for shape in _complete_shapes(receipts)), default=0), 0)

    def pieces(self, receipts: dict[str, Receipt]) -> Iterator[Outgoing]:
        """Each piece assumes that the one before it was stored."""
        path, settled = self.path, self.settled
        self.settled = shape = self.shape = Shape.of(path)
        if self.is_stored(receipts) or not shape.size:
            return
        if self.identity is None or "cwd" not in self.identity.hints or not _same_file(settled, shape):
            self.identity = opening.identify(path, self.readers, insist=self.named)
        if self.identity is None or exclusions.excludes(self.identity.hints.get("cwd", "")):
            return
        reader, hints = self.identity
        times = [each.modified_at - CLOCK_SLACK_SECONDS for each in _complete_shapes(receipts)]
        # Only a database is worth reading in part. What is to be shared must be named to the hub.
        since = 0 if self.share or self.key in receipts else max(times, default=0)
        found = reader.documents(Path(path), since)
        if found is None:
            for cut in lines.cuts(path, shape, receipts.get(self.key)):
                yield self._pack(self.key, reader, cut, hints)
        else:
            yield from self._document_pieces(reader, found, shape, receipts)

    def _document_pieces(
        self, reader: type[Reader], found: Iterator[Document], shape: Shape, receipts: dict[str, Receipt]
    ) -> Iterator[Outgoing]:
        """The last piece is held back, to be stamped as completing the whole file."""
        held, left_out = None, False
        for document in found:
            key = f"{self.key}#{opening.sendable(document.name)}" if document.name else self.key
            receipt = receipts.get(key)
            head = opening.records_in(islice(document.records.values(), opening.HEAD_LINES[0]))
            hints = opening.hints_for(reader, Path(self.path), head)
            if exclusions.excludes(hints.get("cwd", "")):
                left_out = True
            elif receipt is None or receipt.outcome != Outcome.PURGED:
                before = self.memories.pop(key, None)
                self.memories[key] = documents.Memory.of(document)
                if len(self.memories) > REMEMBERED_DOCUMENTS:
                    del self.memories[next(iter(self.memories))]
                for cut in documents.cuts(document, shape, receipt, before, self.memories[key]):
                    if held:
                        yield self._pack(*held)
                    held = key, reader, cut, hints
        if held:
            # An exclusion may be lifted, and then the file has more to give.
            held[2].stamp.complete = not left_out
            yield self._pack(*held)

    def _pack(self, key: str, reader: type[Reader], cut: lines.Cut, hints: dict[str, str]) -> Outgoing:
        piece = Piece(
            path=key,
            format=reader.format,
            generation=cut.generation,
            offset=cut.offset,
            data=zstandard.compress(cut.data, COMPRESSION_LEVEL),
            at_end=cut.at_end,
            skipped=cut.skipped,
            stamp=str(cut.stamp),
            hints={} if cut.offset else hints,
            modified_at=cut.stamp.shape.modified_at,
            share=self.share,
        )
        return Outgoing(piece, len(cut.data) + cut.skipped)


def _complete_shapes(receipts: dict[str, Receipt]) -> list[Shape]:
    return [stamp.shape for stamp in map(Stamp.on, receipts.values()) if stamp and stamp.complete]


def _same_file(before: Shape | None, now: Shape) -> bool:
    return before is not None and before.inode == now.inode and before.size < now.size
