"""The collector's note of what a file looked like. The hub keeps it, so the collector stores nothing."""

import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec
from msgspec import Struct

from sessions_app.protocol import Receipt

EDGE_BYTES = 32 * 1024


class Shape(NamedTuple):
    """What can be told of a file without opening it."""

    size: int
    modified_ns: int
    inode: str  # text, because Windows has 128 bits of it

    @classmethod
    def of(cls, path: str) -> "Shape":
        found = os.stat(path)  # noqa: PTH116 - a third of the cost, and a scan does this for every file
        shape = cls(found.st_size, found.st_mtime_ns, str(found.st_ino))
        if not path.endswith((".jsonl", ".json")):
            # SQLite leaves the database itself alone until a checkpoint. Merely reading makes an empty log.
            with suppress(FileNotFoundError):
                log = Path(f"{path}-wal").stat()
                if log.st_size:
                    return cls(shape.size + log.st_size, max(shape.modified_ns, log.st_mtime_ns), shape.inode)
        return shape

    @property
    def modified_at(self) -> float:
        return min(max(self.modified_ns / 1e9, 0), 2**35 - 1)


class Stamp(Struct, array_like=True):
    shape: Shape
    complete: bool  # nothing was left to send of a file of this shape
    checksum: int  # of all that was sent
    edges: int = 0  # of its first and last EDGE_BYTES

    def __str__(self) -> str:
        return msgspec.json.encode(self).decode()

    @classmethod
    def on(cls, receipt: Receipt | None) -> "Stamp | None":
        try:
            return msgspec.json.decode(receipt.stamp, type=cls) if receipt else None
        except msgspec.DecodeError:
            return None


class Sent:
    """The start of a file, as far as it has been sent. CRC-32 can carry on from a stamp's value."""

    def __init__(self) -> None:
        self.length = self.checksum = 0
        self._head = self._tail = b""

    @classmethod
    def by_edges(cls, file: BinaryIO, length: int, checksum: int) -> "Sent":
        """Take the middle on trust, so that an append costs the same however long the file."""
        sent, edge = cls(), min(length, EDGE_BYTES)
        sent.length, sent.checksum, sent._head = length, checksum, file.read(edge)
        file.seek(length - edge)
        sent._tail = file.read(edge)
        return sent

    def add(self, data: bytes) -> None:
        self.length += len(data)
        self.checksum = zlib.crc32(data, self.checksum)
        self._head += data[: EDGE_BYTES - len(self._head)]
        self._tail = (self._tail + data[-EDGE_BYTES:])[-EDGE_BYTES:]

    def stamp(self, shape: Shape, *, complete: bool) -> Stamp:
        return Stamp(shape, complete, self.checksum, zlib.crc32(self._head + self._tail))

    def matches(self, stamp: Stamp) -> bool:
        return self.stamp(stamp.shape, complete=stamp.complete) == stamp
