"""Opens a transcript, compressed or not, and tells its format from its first records."""

import gzip
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

import msgspec
import zstandard

from catchup.client import repository
from config import limits
from sessions_app.readers.base import Reader
from sessions_app.transcript.records import salvage

COMPRESSED = (".zst", ".gz")
# Most files are known by their first lines, but bookkeeping can come before the first message.
HEAD_LINES = (6, 60, 2000)
HEAD_BYTES = 8 * limits.MIB
MAX_HINT_CHARS = 4096
# The zstd library takes a stream that stops early for one that has ended.
EMPTY_ARCHIVE_BYTES = 100
CUT_SHORT = "the compressed data is cut short"


class Unreadable(Exception):
    """Carries the cause."""


class Identity(NamedTuple):
    reader: type[Reader]
    hints: dict[str, str]


def cause_of(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def plain_name(path: str) -> str:
    return path.rpartition(".")[0] if path.endswith(COMPRESSED) else path


def open_lines(path: str) -> BinaryIO:
    if path.endswith(".gz"):
        return cast(BinaryIO, gzip.open(path))
    file = Path(path).open("rb")  # noqa: SIM115
    if path.endswith(".zst"):
        stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        return io.BufferedReader(cast(io.RawIOBase, stream))
    return file


def records_in(lines: Iterable[bytes]) -> list[dict[str, Any]]:
    records = []
    for line in lines:
        try:
            records.append(msgspec.json.decode(line, type=dict))
        except (ValueError, RecursionError):
            records += salvage(line)[0]
    return records


def identify(path: str, readers: Sequence[type[Reader]], *, insist: bool) -> Identity | None:
    """None if it is no transcript, or not one yet. With `insist`, only a file with no content may be so."""
    identity, file_path = None, Path(path)
    head: list[dict[str, Any]] = []
    has_lines = False
    with open_lines(path) as file:
        lines = _head_lines(file)
        for number in HEAD_LINES:
            more = list(islice(lines, number))
            has_lines = has_lines or any(line.endswith(b"\n") for line in more)
            head += records_in(more)
            if reader := next((each for each in readers if each.recognises(file_path, head)), None):
                identity = Identity(reader, hints_for(reader, file_path, head))
            if len(more) < number or (identity and "cwd" in identity.hints):
                break
        has_content = file.tell() > 0 and (bool(head) or has_lines or insist)
        if path.endswith(COMPRESSED) and not file.tell() and file_path.stat().st_size > EMPTY_ARCHIVE_BYTES:
            raise Unreadable(CUT_SHORT)
    if identity is None and has_content:
        if not head and plain_name(path).endswith(".jsonl"):
            raise Unreadable("it holds no JSON records in UTF-8")
        if insist:
            raise Unreadable(f"it is not a transcript of {', '.join(each.label for each in readers)}")
    return identity


def hints_for(reader: type[Reader], path: Path, head: list[dict[str, Any]]) -> dict[str, str]:
    hints = reader.find_hints(path, head)
    if cwd := hints.get("cwd"):
        hints = {**hints, **repository.describe(cwd)}
    return {name: sendable(value) for name, value in hints.items() if value}


def sendable(text: str) -> str:
    """As the protocol takes it: valid UTF-8, no NUL, and bounded."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "")[:MAX_HINT_CHARS]


def _head_lines(file: BinaryIO) -> Iterator[bytes]:
    """Nothing for a database or indented JSON, where a line that parses is still no record."""
    size = 0
    while line := file.readline(limits.MAX_LINE_BYTES):
        if not size and (line.startswith(b"SQLite format") or line.strip(b"\xef\xbb\xbf \t\r\n") == b"{"):
            return
        if not line.isspace():
            yield line
        # One huge line does not use up the allowance.
        size += min(len(line), HEAD_BYTES // 8)
        if size > HEAD_BYTES:
            return
