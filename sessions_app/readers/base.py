from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from msgspec import Struct

from sessions_app.transcript.findings import Findings


class NeedsHistory(Exception):
    """A record points at something that `forget` dropped.

    The hub then reads the file again from its start, with no forgetting, up to the same record.
    """


class Document(NamedTuple):
    """One session out of a source that is not a line file, as records."""

    name: str  # empty when the file holds only this one
    records: dict[str, bytes]  # one-line JSON by a stable key, in reading order


class Reader(Struct, kw_only=True):
    """One transcript format. The class methods tell the collector about its files.

    An instance reads one file, record by record. Its fields are all it remembers between uploads,
    so it must find the same whichever way the file is split.
    """

    format: ClassVar[str]
    agent: ClassVar[str]
    label: ClassVar[str]
    # Globs for the names of its transcripts. No other file is opened.
    patterns: ClassVar[tuple[str, ...]] = ("*.jsonl",)
    # The msgspec type that each line is decoded into. A line that does not fit counts as damaged.
    record_type: ClassVar[Any] = dict[str, Any]
    # The agent's command to resume a session, less the session's id.
    resume: ClassVar[tuple[str, ...]] = ()
    # True when one file holds many sessions and so needs `session_of`.
    shares_files: ClassVar[bool] = False

    path: str = ""  # on the machine that wrote it, with forward slashes
    hints: dict[str, str] = {}
    forgot: bool = False

    @classmethod
    def folders(cls, environ: Mapping[str, str], home: Path) -> list[Path]:
        """Where the agent keeps its transcripts."""
        raise NotImplementedError

    @classmethod
    def recognises(cls, path: Path, head: list[dict[str, Any]]) -> bool:
        """Whether this is one of its transcripts. `head` is the first few records, if it is a line file."""
        raise NotImplementedError

    @classmethod
    def documents(cls, path: Path, since: float = 0) -> Iterator[Document] | None:
        """Convert a file that is not JSON lines, skipping sessions unchanged since that time. Else None."""
        return None

    @classmethod
    def find_hints(cls, path: Path, head: list[dict[str, Any]]) -> dict[str, str]:
        """What the collector should know, or only it can see. `cwd` decides the project."""
        return {}

    @classmethod
    def redact(cls, data: bytes) -> bytes:
        """Drop from these lines what must never be stored, keeping one line for each."""
        return data

    @classmethod
    def session_of(cls, path: str, line: bytes) -> str:
        raise NotImplementedError

    def read(self, record: Any, found: Findings) -> None:
        raise NotImplementedError

    def describe(self, found: Findings) -> None:
        """Called after each run of records, to report titles, folders and the like."""

    def forget(self) -> None:
        """Shrink to a few kilobytes before being stored, setting `forgot` if anything was dropped."""
