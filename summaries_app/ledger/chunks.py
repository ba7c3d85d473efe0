"""Cuts a thread into chunks, from its newest message backwards."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from msgspec.structs import replace

from sessions_app.transcript.values import Entry, Kind, Status
from summaries_app.ledger.lines import Line

# A chunk gives up as much as this of its room in order to start where a turn does.
TURN_SLACK = 0.15
# Parts of one huge message repeat this much, so that no sentence is known only in halves.
OVERLAP_CHARS = 200
SMALLEST_TO_HALVE = 2000


class Span(NamedTuple):
    """The messages `first` to `last`, or where `stop` is set, those characters of the one huge message."""

    first: int
    last: int
    start: int = 0
    stop: int = 0


def settled_end(tail: Sequence[Entry]) -> int:
    """The last message that may be folded, given the thread's last few, newest first."""
    unfinished = [
        entry.index
        for entry in takewhile(lambda entry: entry.tool or _is_unwritten(entry), tail)
        if not entry.tool or entry.tool.status == Status.RUNNING
    ]
    return min(unfinished) - 1 if unfinished else tail[0].index if tail else 0


def _is_unwritten(entry: Entry) -> bool:
    return entry.kind == Kind.REPLY and not entry.text


def is_due(lines: Iterable[Line], size: int) -> bool:
    """Whether these new messages end a turn or fill a chunk."""
    for line in lines:
        size -= len(str(line))
        if line.ends_turn or size <= 0:
            return True
    return False


def newest(lines: Iterable[Line], hole: Span, size: int) -> list[Span]:
    """The chunk that ends a hole, or all the parts of a huge message there. Empty with nothing to send.

    The lines come newest first, and no more of them are read than fill one chunk.
    """
    used, first, turn = 0, 0, 0
    for line in lines:
        length = len(str(line))
        if used + length > size:
            if used:
                return [Span(turn or first, hole.last)]
            return _parts(Span(line.index, hole.last, 0, len(line.text)), -(-length // size))
        used, first = used + length, line.index
        if line.opens_turn and used >= size * (1 - TURN_SLACK):
            turn = first
    return [hole] if used else []


def within(span: Span, lines: list[Line]) -> list[Line]:
    if not span.stop:
        return lines
    start = max(span.start - OVERLAP_CHARS, 0)
    return [replace(line, text=line.text[start : span.stop]) for line in lines]


def halves(span: Span, lines: list[Line]) -> list[Span]:
    """Two smaller chunks in place of one that the model could not take. Empty if it is small already."""
    remaining = total = sum(len(line.text) for line in lines)
    if total < SMALLEST_TO_HALVE:
        return []
    if len(lines) == 1:
        return _parts(span._replace(stop=span.stop or total), 2)
    for line in lines:
        remaining -= len(line.text)
        if remaining <= total / 2:
            break
    last = min(line.index, lines[-2].index)
    return [Span(span.first, last), Span(last + 1, span.last)]


def _parts(span: Span, count: int) -> list[Span]:
    edges = [span.start + (span.stop - span.start) * number // count for number in range(count + 1)]
    return [Span(span.first, span.last, start, stop) for start, stop in pairwise(edges)]


def joined(spans: Iterable[Span]) -> list[Span]:
    """The unbroken ranges that these make up, in order."""
    ranges: list[Span] = []
    for span in sorted(spans):
        if ranges and span.first <= ranges[-1].last + 1:
            ranges[-1] = Span(ranges[-1].first, max(span.last, ranges[-1].last))
        else:
            ranges.append(Span(span.first, span.last))
    return ranges


def holes(spans: Iterable[Span], end: int) -> list[Span]:
    """The ranges up to `end` that none of these touches, in order."""
    found, first = [], 1
    for span in [*joined(spans), Span(end + 1, end + 1)]:
        if first <= (last := min(span.first - 1, end)):
            found.append(Span(first, last))
        first = max(first, span.last + 1)
    return found
