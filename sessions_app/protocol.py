"""What the collector and the hub say to each other. Uploads are MessagePack; answers are JSON."""

from enum import StrEnum
from typing import Annotated
from uuid import UUID

from msgspec import Meta, Struct

MEDIA_TYPE = "application/vnd.msgpack"

Count = Annotated[int, Meta(ge=0, lt=2**53)]
Text = Annotated[str, Meta(max_length=4096, pattern=r"^[^\x00]*$")]


class Piece(Struct, rename="camel", omit_defaults=True):
    """A run of one file's bytes."""

    path: Text  # absolute, with forward slashes; "path#name" for one document out of many
    format: Text
    # A file that no longer starts with what was sent goes again from offset 0, one generation later.
    generation: Annotated[int, Meta(ge=0, lt=2**31)]
    offset: Count
    data: bytes  # one zstd frame
    at_end: bool = True  # the file has nothing after this
    skipped: Count = 0  # the length of a line after `data` that is over MAX_LINE_BYTES
    # The collector's own note of what the file looked like, handed back with the offset it describes.
    stamp: Text = ""
    # `cwd`, `repository` (the remote's URL), `checkout` (the main worktree), and any the reader adds.
    hints: Annotated[dict[Text, Text], Meta(max_length=20)] = {}
    modified_at: Annotated[float, Meta(ge=0, lt=2**35)] | None = None
    share: bool = False


class Report(Struct, rename="camel"):
    """How the machine is doing."""

    hostname: Text = ""
    backlog_bytes: Count = 0
    watching: bool = False
    hooks: list[Text] = []  # the agents whose hooks are installed
    folders: list[Text] = []  # where it looks for transcripts
    problems: list[Text] = []  # unreadable files, each with its cause


class Upload(Struct, rename="camel"):
    """With no pieces, it is a heartbeat."""

    pieces: list[Piece] = []
    report: Report | None = None
    backfill: bool = False  # it can wait while the hub is busy with live sessions


class Outcome(StrEnum):
    STORED = "stored"
    CONFLICT = "conflict"  # the hub stands elsewhere in this file: carry on from the receipt
    PURGED = "purged"  # never send this file again


class Receipt(Struct, rename="camel"):
    """Where the hub stands in one file. It keeps whole records only, so this may fall short of a piece."""

    path: str
    outcome: Outcome
    generation: int
    offset: int
    stamp: str
    session_ids: list[UUID]
    damaged_lines: int
    error: str  # why the stored bytes could not be read


class Receipts(Struct):
    receipts: list[Receipt]
    next: str | None = None
