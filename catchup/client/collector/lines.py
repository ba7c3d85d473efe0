"""Cuts what the hub lacks of a line file into pieces."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import BinaryIO, NamedTuple

import msgspec

from catchup.client.collector.opening import COMPRESSED, CUT_SHORT, Unreadable, open_lines
from catchup.client.collector.stamps import Sent, Shape, Stamp
from config import limits
from sessions_app.protocol import Receipt
from sessions_app.transcript.records import salvage

PIECE_BYTES = 4 * limits.MIB


class Cut(NamedTuple):
    """A piece before it is compressed and labelled."""

    generation: int
    offset: int
    data: bytes
    skipped: int
    at_end: bool
    stamp: Stamp


def cuts(path: str, shape: Shape, receipt: Receipt | None) -> Iterator[Cut]:
    """At least one, so that the hub always learns the file's new shape."""
    with ExitStack() as stack:
        file = stack.enter_context(open_lines(path))
        generation = receipt.generation if receipt else 0
        sent = _resume(file, path, shape, receipt) if receipt and receipt.offset else Sent()
        if sent is None:
            file = stack.enter_context(open_lines(path))
            generation, sent = generation + 1, Sent()
        yield from cut_stream(file, shape, generation, sent)
        if path.endswith(COMPRESSED) and file.tell() > sent.length:
            raise Unreadable(CUT_SHORT)


def cut_stream(file: BinaryIO, shape: Shape, generation: int, sent: Sent) -> Iterator[Cut]:
    at_end = False
    while not at_end:
        offset, data = sent.length, file.read(PIECE_BYTES)
        at_end = len(data) < PIECE_BYTES
        whole = data.rfind(b"\n") + 1
        last = data[whole:]
        if last and not at_end:
            last += file.readline(limits.MAX_LINE_BYTES - len(last) + 1)
        too_long = len(last) > limits.MAX_LINE_BYTES
        finished = last.endswith(b"\n")
        at_end = at_end or (bool(last) and not finished and not too_long)
        data = data[:whole] + last if not too_long and (finished or _parses(last)) else data[:whole]
        sent.add(data)
        if too_long:
            sent.add(last)
            while last and not last.endswith(b"\n"):
                sent.add(last := file.readline(PIECE_BYTES))
        skipped = sent.length - offset - len(data)
        yield Cut(generation, offset, data, skipped, at_end, sent.stamp(shape, complete=at_end))


def _resume(file: BinaryIO, path: str, shape: Shape, receipt: Receipt) -> Sent | None:
    """Move to where the hub stands, unless the file no longer starts with what was sent."""
    stamp = Stamp.on(receipt)
    if stamp is None:
        return None
    grew = shape.inode == stamp.shape.inode and (shape.size > stamp.shape.size or shape == stamp.shape)
    if grew and not path.endswith(COMPRESSED):
        sent = Sent.by_edges(file, receipt.offset, stamp.checksum)
    else:
        sent = Sent()
        while data := file.read(min(PIECE_BYTES, receipt.offset - sent.length)):
            sent.add(data)
    return sent if sent.length == receipt.offset and sent.matches(stamp) else None


def _parses(line: bytes) -> bool:
    if not line.rstrip().endswith(b"}"):
        return False
    try:
        msgspec.json.decode(line, type=msgspec.Raw)
    except (ValueError, RecursionError):
        records, damaged = salvage(line)
        return bool(records) and not damaged
    return True
