"""Runs a source's reader over its next segment."""

import logging
from dataclasses import dataclass

import msgspec

from sessions_app import segments
from sessions_app.models import Segment, Session, Source
from sessions_app.readers import READERS
from sessions_app.readers.base import NeedsHistory, Reader
from sessions_app.transcript.draft import Holder
from sessions_app.transcript.findings import Findings, FoundSession
from sessions_app.transcript.records import read_lines
from sessions_app.transcript.text import label

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class Reading:
    """What one segment says about one session."""

    source: Source
    segment: Segment
    session: Session  # its identity only
    found: FoundSession

    @property
    def holder(self) -> Holder:
        return Holder(self.source.id, self.segment.generation)


def read(source: Source, segment: Segment, stored: list[segments.Line]) -> list[Reading]:
    """Updates the source's reader state and counts. A reader that fails costs no other file its upload."""
    if segment.start == 0:
        source.reader_state, source.error, source.damaged_lines, source.unknown_records = b"", "", 0, 0
    try:
        found = _read(source, segment, stored)
    except Exception as error:
        logger.exception("The %s reader failed on source %s", source.format, source.id)
        cause = type(error).__name__
        source.error = f"Bytes {segment.start} to {segment.end} are stored, but could not be read ({cause})."
        found = Findings()
    source.damaged_lines += found.damaged + bool(segment.skipped)
    source.unknown_records += found.unknown
    agent, owner_id = READERS[source.format].agent, source.device.owner_id
    readings = [
        Reading(
            source, segment, Session.identified(owner_id=owner_id, agent=agent, source_id=label(name)), each
        )
        for name, each in found.sessions.items()
        if name
    ]
    source.session_ids = list(dict.fromkeys([*source.session_ids, *(each.session.id for each in readings)]))
    return readings


def _read(source: Source, segment: Segment, stored: list[segments.Line]) -> Findings:
    found = Findings()
    try:
        reader = _resume(source, segment)
        read_lines(reader, segments.located(source.id, stored), found)
    except NeedsHistory:
        reader, found = _read_up_to(source, segment), Findings()
        read_lines(reader, segments.located(source.id, stored), found)
    reader.forget()
    source.reader_state = msgspec.msgpack.encode(reader)
    return found


def _resume(source: Source, segment: Segment) -> Reader:
    if segment.start == 0:
        return READERS[source.format](path=source.path, hints=source.hints)
    try:
        return msgspec.msgpack.decode(source.reader_state, type=READERS[source.format])
    except msgspec.DecodeError:
        # Another release stored it.
        raise NeedsHistory from None


def _read_up_to(source: Source, segment: Segment) -> Reader:
    reader = READERS[source.format](path=source.path, hints=source.hints)
    for earlier in segments.generation(source.id, segment.generation, before=segment.number):
        read_lines(reader, segments.located(source.id, segments.lines(earlier)), Findings())
    return reader
