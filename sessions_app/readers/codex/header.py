"""A rollout's first line, and what the files around it add."""

import re
from functools import lru_cache
from pathlib import Path
from uuid import UUID

from msgspec import Struct

from sessions_app.readers.fields import Record, blocks_of, number_of, object_of, parse, text_of
from sessions_app.transcript.text import moment
from sessions_app.transcript.values import ThreadKind

UUID_TEXT = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
CWD = re.compile(r"<cwd>([^<]+)</cwd>|Current working directory: (.+)")
MAX_SPAWN_DEPTH = 16


class Header(Struct, omit_defaults=True):
    id: str = ""
    root: str = ""  # the session, if this thread is a child
    kind: ThreadKind = ThreadKind.MAIN
    label: str = ""
    agent_type: str = ""
    forked_from: str = ""
    created: float = 0
    first_own_ordinal: int | None = None
    # Its token total carries on from history that another file holds.
    inherits: bool = False

    @classmethod
    def of(cls, meta: Record) -> "Header":
        subagent = object_of(meta, "source").get("subagent")
        spawn = object_of(meta, "source", "subagent", "thread_spawn")
        parent = text_of(spawn, "parent_thread_id") or text_of(meta, "parent_thread_id")
        base = text_of(object_of(meta, "history_base"), "thread_id")
        created = moment(meta.get("timestamp"))
        header = cls(
            id=text_of(meta, "id"),
            forked_from=text_of(meta, "forked_from_id") or base,
            created=created.timestamp() if created else 0,
            first_own_ordinal=number_of(meta, "subagent_history_start_ordinal"),
        )
        header.inherits = bool(header.forked_from)
        if header.forked_from == header.id:
            header.forked_from = ""
        if subagent or parent:
            root = text_of(meta, "session_id")
            header.root = root if root not in ("", header.id) else parent
        if header.root:
            header.kind = ThreadKind.UTILITY if subagent and not spawn else ThreadKind.SUBAGENT
            purpose = text_of(subagent, "other") if isinstance(subagent, dict) else str(subagent or "")
            header.label = text_of(spawn, "agent_nickname", "agent_path") or purpose
            header.agent_type = text_of(spawn, "agent_role")
        return header

    def predates(self, turn_id: str, started: float | None) -> bool:
        """Whether a turn began before this thread did. Version 7 ids sort by time, and survive a replay."""
        if all(UUID_TEXT.fullmatch(each) and UUID(each).version == 7 for each in (turn_id, self.id)):
            return turn_id[:13] < self.id[:13]
        return started is not None and started < int(self.created)


def meta_of(record: Record) -> Record:
    """The header's fields, if this is one. The oldest rollouts have them bare."""
    if record.get("type") == "session_meta":
        return object_of(record, "payload")
    is_bare = "type" not in record and "id" in record and ("instructions" in record or "git" in record)
    return record if is_bare else {}


def cwd_in(text: str) -> str:
    match = CWD.search(text) if text.startswith("<environment_context>") else None
    return (match[1] or match[2]).strip() if match else ""


def find_hints(path: Path, head: list[Record]) -> dict[str, str]:
    meta = meta_of(head[0]) if head else {}
    texts = (text_of(block, "text") for record in head for block in blocks_of(record.get("content")))
    hints = {"cwd": text_of(meta, "cwd") or next(filter(None, map(cwd_in, texts)), "")}
    home = next((up.parent for up in path.parents if up.name in ("sessions", "archived_sessions")), None)
    if home and (index := home / "session_index.jsonl").is_file():
        hints["title"] = _titles(index, index.stat().st_mtime_ns).get(text_of(meta, "id"), "")
    if home and (number_of(object_of(meta, "source", "subagent", "thread_spawn"), "depth") or 0) > 1:
        hints["root"] = _root(home, Header.of(meta).root)
    return {name: value for name, value in hints.items() if value}


@lru_cache(maxsize=1)
def _titles(index: Path, version: int) -> dict[str, str]:
    rows = map(parse, index.read_bytes().split(b"\n"))
    return {text_of(row, "id"): text_of(row, "thread_name")[:200] for row in rows}


def _root(home: Path, thread_id: str) -> str:
    """Older children name only their parent, which may be a child too."""
    for _ in range(MAX_SPAWN_DEPTH):
        if not UUID_TEXT.fullmatch(thread_id):
            break
        if not (rollout := next(home.glob(f"*sessions/**/rollout-*-{thread_id}.jsonl"), None)):
            break
        with rollout.open("rb") as file:
            parent = Header.of(meta_of(parse(file.readline()))).root
        if not parent:
            break
        thread_id = parent
    return thread_id
