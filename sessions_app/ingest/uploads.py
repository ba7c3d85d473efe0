"""Stores an upload's pieces as segments, and projects them."""

from collections.abc import Iterator
from datetime import UTC, datetime

import zstandard
from django.utils import timezone
from rest_framework.exceptions import ValidationError
from xxhash import xxh3_128_hexdigest

from config import limits
from sessions_app import bulk, segments
from sessions_app.api.errors import OverLimit
from sessions_app.ingest.changes import SessionChange
from sessions_app.ingest.projection import Projection
from sessions_app.ingest.reading import Reading, read
from sessions_app.locks import lock
from sessions_app.models import Device, Segment, Session, Source
from sessions_app.protocol import Outcome, Piece, Receipt
from sessions_app.readers import READERS
from sessions_app.transcript.ids import derive
from sessions_app.transcript.masking import mask, mask_bytes, mask_value
from sessions_app.transcript.records import is_whole


def receive(device: Device, pieces: list[Piece]) -> tuple[list[Receipt], list[SessionChange]]:
    """Call in a transaction. The number of queries does not depend on the number of pieces."""
    ids = [derive(device.id, piece.path) for piece in pieces]
    if len(set(ids)) < len(ids):
        raise ValidationError({"pieces": "An upload may hold only one piece of each file."})
    lock(ids)
    known = Source.objects.in_bulk(ids)
    sources = [
        known.get(id) or Source(id=id, path=mask(piece.path)) for id, piece in zip(ids, pieces, strict=True)
    ]
    taken: list[tuple[Source, Piece]] = []
    made: list[Segment] = []
    readings: list[Reading] = []
    for source, piece, data in zip(sources, pieces, _unpack(pieces), strict=True):
        source.device = device
        if not source.purged and _follows(source, piece):
            taken.append((source, piece))
            if packed := _take(source, piece, data):
                made.append(packed[0])
                readings += read(source, *packed)

    projection = Projection(readings, also=[id for source, _ in taken for id in source.session_ids])
    for source, _ in taken:
        if not READERS[source.format].shares_files and projection.purged & set(source.session_ids):
            source.purged, source.reader_state, source.hints = True, b"", {}
    segments.store([segment for segment in made if not segment.source.purged])
    changes = projection.run(
        share=[id for source, piece in taken if piece.share for id in source.session_ids]
    )
    bulk.upsert([source for source, _ in taken])
    stored = {source.id for source, _ in taken}
    receipts = [each.receipt(Outcome.STORED if each.id in stored else Outcome.CONFLICT) for each in sources]
    for receipt, piece in zip(receipts, pieces, strict=True):
        receipt.path = piece.path  # the stored one is masked
    return receipts, changes


def _follows(source: Source, piece: Piece) -> bool:
    if piece.generation == source.generation:
        return piece.offset == source.offset
    return piece.generation > source.generation and piece.offset == 0


def _unpack(pieces: list[Piece]) -> Iterator[bytes]:
    room, lines = limits.MAX_UPLOAD_BYTES, 0
    decompressor = zstandard.ZstdDecompressor()
    for piece in pieces:
        if piece.format not in READERS:
            raise ValidationError({"format": f"This hub reads {', '.join(READERS)}, not {piece.format!r}."})
        try:
            size = zstandard.frame_content_size(piece.data)
            if size < 0:
                raise ValidationError({"data": f"The frame for {piece.path} must state its content size."})
            if (room := room - size) < 0:
                raise OverLimit("MAX_UPLOAD_BYTES")
            data = decompressor.decompress(piece.data, allow_extra_data=False)
        except zstandard.ZstdError as error:
            raise ValidationError(
                {"data": f"The piece of {piece.path} is not one zstd frame: {error}"}
            ) from None
        if (lines := lines + data.count(b"\n")) > limits.MAX_UPLOAD_LINES:
            raise OverLimit("MAX_UPLOAD_LINES")
        if size > limits.MAX_LINE_BYTES and max(map(len, data.split(b"\n"))) > limits.MAX_LINE_BYTES:
            raise OverLimit("MAX_LINE_BYTES")
        yield data


def _take(source: Source, piece: Piece, sent: bytes) -> tuple[Segment, list[segments.Line]] | None:
    """Move the source on by the piece's whole records, and pack those into a segment."""
    cut = sent.rfind(b"\n") + 1
    whole = sent if cut == len(sent) or is_whole(sent[cut:]) else sent[:cut]
    skipped = piece.skipped if whole is sent else 0
    if piece.offset == 0:
        source.format = piece.format
    source.hints |= mask_value(piece.hints)
    source.generation, source.offset = piece.generation, piece.offset + len(whole) + skipped
    source.stamp = piece.stamp if whole is sent else ""
    if source.offset == piece.offset and source.at_end >= piece.at_end:
        return None
    source.at_end = piece.at_end
    source.segment_count += 1
    now = timezone.now()
    segment = Segment(
        source=source,
        number=source.segment_count,
        generation=piece.generation,
        start=piece.offset,
        end=source.offset,
        skipped=skipped,
        source_hash=xxh3_128_hexdigest(whole),
        at_end=piece.at_end,
        modified_at=datetime.fromtimestamp(piece.modified_at, UTC) if piece.modified_at else now,
        received_at=now,
    )
    masked = mask_bytes(READERS[source.format].redact(whole))
    lines = own = _without_purged(source, segments.split(masked))
    if piece.generation:
        own = segments.leave_out_repeats(segment, lines)
    if masked is sent and len(own) == len(lines) and not READERS[source.format].shares_files:
        segment.data = piece.data
    else:
        segment.data = segments.pack(own)
    return segment, segments.lines(segment, own)


def _without_purged(source: Source, lines: list[bytes]) -> list[bytes]:
    reader = READERS[source.format]
    if not reader.shares_files:
        return lines
    purged = Session.objects.filter(owner=source.device.owner_id, agent=reader.agent).exclude(purged_at=None)
    names = set(purged.values_list("source_id", flat=True))
    return [line for line in lines if reader.session_of(source.path, line) not in names] if names else lines
