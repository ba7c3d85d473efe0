"""Turns a session that changes in place, in a database or a JSON file, into lines that only grow."""

import io
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from catchup.client.collector.lines import Cut, cut_stream
from catchup.client.collector.stamps import Sent, Shape, Stamp
from sessions_app.protocol import Receipt
from sessions_app.readers.base import Document


class Memory(NamedTuple):
    """Which records of a document were sent. It holds only while the hub's stamp has this checksum."""

    checksum: int
    hashes: dict[str, int]

    @classmethod
    def of(cls, document: Document) -> "Memory":
        checksum = 0
        for record in document.records.values():
            checksum = zlib.crc32(record, checksum)
        return cls(checksum, {key: hash(record) for key, record in document.records.items()})


def cuts(
    document: Document, shape: Shape, receipt: Receipt | None, before: Memory | None, now: Memory
) -> Iterator[Cut]:
    """New and changed records are appended. If one vanished, or what was sent is unknown, all go again."""
    stamp, sent, known = Stamp.on(receipt), Sent(), {}
    generation = receipt.generation if receipt else 0
    if stamp and stamp.checksum == now.checksum:
        before = now
    if receipt and stamp and before and before.checksum == stamp.checksum and _only_grew(before, now):
        sent.length, known = receipt.offset, before.hashes
    elif receipt:
        generation += 1
    fresh = (record for key, record in document.records.items() if known.get(key) != now.hashes[key])
    for cut in cut_stream(io.BytesIO(b"".join(record + b"\n" for record in fresh)), shape, generation, sent):
        yield cut._replace(stamp=Stamp(shape, False, now.checksum if cut.at_end else 0))


def _only_grew(before: Memory, now: Memory) -> bool:
    return before.hashes.keys() <= now.hashes.keys()
