"""Turns stored lines into a reader's records, salvaging what it can from damaged ones."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

import msgspec

from config import limits
from sessions_app.transcript.findings import Findings

if TYPE_CHECKING:
    from sessions_app.readers.base import Reader

# Each attempt can read to the end of the line, so their number bounds the work.
MAX_SALVAGE_ATTEMPTS = 64

_prefix_decoder = json.JSONDecoder(strict=False, parse_constant=lambda name: None)
# An object that follows one of these is a value inside a record, unless the record was cut right there.
_INNER = ":,["
_OPENING = re.compile(r'\{\s*"')


@cache
def _decoder(record_type: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(record_type)


def read_lines(reader: "Reader", lines: Iterable[tuple[str, bytes]], found: Findings) -> None:
    """Feed lines, each with its location, to a reader."""
    decode = _decoder(reader.record_type).decode
    for found.location, line in lines:
        try:
            records = [decode(line)]
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            records = list(_retry(line, reader.record_type, found))
        for record in records:
            reader.read(record, found)
    reader.describe(found)


def _retry(line: bytes, record_type: Any, found: Findings) -> Iterator[Any]:
    objects, damaged = salvage(line)
    for value in objects:
        try:
            yield _decoder(record_type).decode(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
        except msgspec.DecodeError:
            damaged = True
    found.damaged += damaged


def is_whole(line: bytes) -> bool:
    """Whether a last line with no newline is a finished record."""
    try:
        return isinstance(json.loads(line.decode("utf-8-sig", errors="replace")), dict)
    except (ValueError, RecursionError):
        return False


def salvage(line: bytes) -> tuple[list[dict[str, Any]], bool]:
    """The whole objects on a line, and whether it held anything but one of them."""
    text = line.decode("utf-8-sig", errors="replace").strip()
    objects: list[dict[str, Any]] = []
    covered = position = 0
    for start in _starts(text):
        if start < position:
            continue
        try:
            value, end = _prefix_decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            continue
        stands_alone = text[end : end + 2].lstrip()[:1] in ("", "{", "\0")
        if stands_alone and _depth(value) <= limits.MAX_NESTING:
            objects.append(value)
            covered, position = covered + end - start, end
    return objects, len(objects) > 1 or covered < len(text)


def _starts(text: str) -> list[int]:
    """Where a record might begin: the likely places, then those that open just as the line does."""
    openings = [match.start() for match in _OPENING.finditer(text)]
    first = text[openings[0] : openings[0] + 8] if openings else ""
    likely = [at for at in openings if not at or text[max(at - 2, 0) : at].rstrip()[-1:] not in tuple(_INNER)]
    alike = [at for at in openings if text.startswith(first, at)]
    last = openings[-MAX_SALVAGE_ATTEMPTS // 2 :]
    return sorted({*likely[:MAX_SALVAGE_ATTEMPTS], *alike[-MAX_SALVAGE_ATTEMPTS // 2 :], *last})


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level:
        depth += 1
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
    return depth
