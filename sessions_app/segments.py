"""Packs lines into segments and reads them back."""

import base64
import binascii
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any
from uuid import UUID

import zstandard
from django.http import Http404

from sessions_app import bulk
from sessions_app.models import Segment, Source
from sessions_app.transcript.records import salvage

# A line, and the number of the segment and of the line in it where it is stored.
Line = tuple[int, int, bytes]

# How far a line may have moved in a rewritten file and still be stored only once.
SHIFT = 1024 * 1024
PLAIN_FIELDS = [each.attname for each in Segment._meta.concrete_fields if each.name not in ("id", "repeats")]
# Not SVG, which can hold a script.
IMAGE_SIGNATURES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8": "image/jpeg",
    b"GIF8": "image/gif",
    b"RIFF": "image/webp",
}


def own_lines(segment: Segment) -> list[bytes]:
    return split(zstandard.decompress(segment.data))


def pack(lines: list[bytes]) -> bytes:
    return zstandard.compress(b"\n".join([*lines, b""]))


def store(made: list[Segment]) -> None:
    """By COPY, since a query would spell the bytes out in hexadecimal."""
    rows = [(*attrgetter(*PLAIN_FIELDS)(segment), bulk.jsonb(segment.repeats)) for segment in made]
    bulk.copy(Segment, [*PLAIN_FIELDS, "repeats"], rows)


def split(data: bytes) -> list[bytes]:
    lines = data.split(b"\n")
    return lines if lines[-1] else lines[:-1]


def lines(segment: Segment, own: list[bytes] | None = None) -> list[Line]:
    """The lines of the segment's range, with those that repeat earlier segments put back."""
    own = own_lines(segment) if own is None else own
    result = [(segment.number, position, line) for position, line in enumerate(own)]
    if segment.repeats:
        wanted = {number for _, number, _, _ in segment.repeats}
        earlier = Segment.objects.filter(source_id=segment.source_id, number__in=wanted)
        stored = {each.number: own_lines(each) for each in earlier}
        for before, number, first, count in reversed(segment.repeats):
            result[before:before] = [(number, at, stored[number][at]) for at in range(first, first + count)]
    return result


def located(source_id: UUID, stored: list[Line]) -> Iterator[tuple[str, bytes]]:
    source = str(source_id)
    return ((f"{source}:{number}:{position}", line) for number, position, line in stored)


def generation(source_id: UUID, number: int, before: int | None = None) -> Iterator[Segment]:
    """One version of a file, a segment at a time."""
    found = Segment.objects.filter(source_id=source_id, generation=number).order_by("number")
    return (found if before is None else found.filter(number__lt=before)).iterator(chunk_size=8)


def leave_out_repeats(segment: Segment, new: list[bytes]) -> list[bytes]:
    """Note which lines the file's last version had too, and return the rest.

    Without this, a file that is rewritten as it grows would take quadratic space.
    """
    older = Segment.objects.filter(source_id=segment.source_id, generation__lt=segment.generation)
    last = older.order_by("-number").values("generation")[:1]
    nearby = older.filter(generation=last, start__lt=segment.end + SHIFT, end__gt=segment.start - SHIFT)
    known = {line: (number, position) for each in nearby for number, position, line in lines(each)}
    own: list[bytes] = []
    for line in new:
        if line not in known:
            own.append(line)
            continue
        number, position = known[line]
        run = segment.repeats[-1] if segment.repeats else None
        if run and run[:2] == [len(own), number] and run[2] + run[3] == position:
            run[3] += 1
        else:
            segment.repeats.append([len(own), number, position, 1])
    return own


def blank_out(source: Source, is_purged: Callable[[bytes], bool]) -> None:
    """Empty some lines of a file, leaving the others where messages point to them. Needs `allow_purge`."""
    for id in list(source.segments.values_list("id", flat=True)):
        segment = Segment.objects.get(id=id)
        before = own_lines(segment)
        after = [b"" if is_purged(line) else line for line in before]
        if after != before:
            Segment.objects.filter(id=id).delete()
            segment.data = pack(after)
            segment.save(force_insert=True)


def record_at(location: str) -> dict[str, Any]:
    """The stored record that a message points to. The caller has checked who may see that message."""
    source_id, number, position = location.split(":")
    segment = Segment.objects.filter(source_id=source_id, number=int(number)).first()
    records = salvage(own_lines(segment)[int(position)])[0] if segment else []
    if not records:
        raise Http404("That record is no longer stored.")
    return records[-1]


def image_at(location: str, number: int) -> tuple[str, bytes]:
    """The media type and bytes of a record's nth image, from 0. The type comes from the bytes alone."""
    for position, image in enumerate(_images(record_at(location))):
        if position == number:
            return image
    raise Http404("This message has no such image.")


def _images(value: Any, name: str = "") -> Iterator[tuple[str, bytes]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _images(inner, key)
    elif isinstance(value, list):
        for inner in value:
            yield from _images(inner, name)
    elif isinstance(value, str) and (name == "data" or value.startswith("data:image/")):
        try:
            data = base64.b64decode(value.rpartition(",")[2])
        except (binascii.Error, ValueError):
            return
        yield from ((kind, data) for start, kind in IMAGE_SIGNATURES.items() if data.startswith(start))
