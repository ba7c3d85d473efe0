"""Pi sessions: a tree of entries, or in format 1 a plain list."""

import re
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from sessions_app.readers.base import NeedsHistory, Reader
from sessions_app.readers.fields import (
    Record,
    blocks_of,
    digest,
    keep_last,
    object_of,
    parse,
    text_of,
)
from sessions_app.readers.pi import messages
from sessions_app.transcript.findings import Findings, TitleRank
from sessions_app.transcript.text import moment
from sessions_app.transcript.values import (
    Entry,
    Request,
    Result,
    Step,
    Supersede,
)

SILENT = {"model_change", "thinking_level_change", "label", "custom", "session_info"}
KEPT_NODES = 30


class Node(Struct, array_like=True):
    parent: str
    live: bool = True
    first: str = ""  # the keys of its messages, if it has any
    last: str = ""


class PiReader(Reader):
    format = agent = "pi"
    label = "Pi"
    resume = ("pi", "--session")

    session_id: str = ""
    forked_at: float = 0
    nodes: dict[str, Node] = {}
    tail: str = ""
    open_calls: dict[str, str] = {}
    time: str = ""  # of the latest entry
    occurrences: dict[str, int] = {}  # among the entries of that time

    @classmethod
    def folders(cls, environ: Mapping[str, str], home: Path) -> list[Path]:
        root = Path(environ.get("PI_CODING_AGENT_DIR") or home / ".pi/agent")
        settings = root / "settings.json"
        chosen = environ.get("PI_CODING_AGENT_SESSION_DIR") or (
            text_of(parse(settings.read_bytes()), "sessionDir") if settings.is_file() else ""
        )
        extra = home / chosen[2:] if chosen.startswith("~/") else Path(chosen)
        return [root / "sessions", *([extra] if extra.is_absolute() else [])]

    @classmethod
    def recognises(cls, path: Path, head: list[Record]) -> bool:
        return bool(head) and head[0].get("type") == "session" and {"id", "cwd"} <= head[0].keys()

    @classmethod
    def find_hints(cls, path: Path, head: list[Record]) -> dict[str, str]:
        return {"cwd": cwd} if head and (cwd := text_of(head[0], "cwd")) else {}

    def read(self, record: Record, found: Findings) -> None:
        kind, node_id = text_of(record, "type"), text_of(record, "id")
        if kind == "session":
            self._open(record, found)
            return
        self.session_id = self.session_id or _id_in(self.path)
        if node_id in self.nodes:
            return
        session = found.session(self.session_id)
        moves = self._attach(node_id, record) if node_id else []
        steps = self._steps(kind, record, found.location)
        found.unknown += steps is None
        if kind == "session_info":
            session.title, session.title_rank = text_of(record, "name"), TitleRank.CHOSEN
        at = moment(record.get("timestamp"))
        for step in steps or []:
            if isinstance(step, Entry | Result):
                step.at = at
            if isinstance(step, Entry | Request):
                step.replayed = bool(at and at.timestamp() < self.forked_at)
            if isinstance(step, Entry) and node_id:
                node = self.nodes[node_id]
                node.first, node.last = node.first or step.key, step.key
        session.thread().steps += [*moves, *(steps or [])]

    def forget(self) -> None:
        self.forgot |= keep_last(self.nodes, KEPT_NODES)

    def _open(self, header: Record, found: Findings) -> None:
        self.session_id = self.session_id or text_of(header, "id") or _id_in(self.path)
        session = found.session(self.session_id)
        session.cwd = text_of(header, "cwd")
        if parent := text_of(header, "parentSession", "branchedFrom"):
            session.parent = _id_in(parent)
            self.forked_at = created.timestamp() if (created := moment(header.get("timestamp"))) else 0

    def _attach(self, node_id: str, record: Record) -> list[Step]:
        """Make this entry the tip. If it branches off earlier, the old path leaves and its own comes back."""
        parent = text_of(record, "parentId")
        if "parentId" not in record:
            parent = self.tail
        elif parent != self.tail and self.forgot:
            raise NeedsHistory
        elif parent and parent not in self.nodes:  # its parent's line was damaged
            parent = self.tail
        returning, fork = [], parent
        while fork != self.tail and fork and not self.nodes[fork].live:
            returning.append(self.nodes[fork])
            fork = self.nodes[fork].parent
        leaving, tail = [], self.tail
        while tail != fork:
            leaving.append(self.nodes[tail])
            tail = self.nodes[tail].parent
        for node in leaving + returning:
            node.live = not node.live
        self.nodes[node_id], self.tail = Node(parent), node_id
        return [Supersede(node.first, node.last, not node.live) for node in leaving + returning if node.first]

    def _steps(self, kind: str, record: Record, location: str) -> list[Step] | None:
        if kind in SILENT:
            return []
        message = object_of(record, "message") if kind == "message" else record
        role = text_of(message, "role") if kind == "message" else kind
        if role == "toolResult":
            key = self.open_calls.get(text_of(message, "toolCallId"))
            return [messages.result(key, message, location)] if key else []
        if role == "assistant":
            steps, self.open_calls = messages.reply(self._key(record, role, message), message)
            return steps
        return messages.steps_of(self._key(record, role, message), role, message, location)

    def _key(self, record: Record, role: str, message: Record) -> str:
        """Migrating a file gives its entries random ids, so a key comes from an entry's time and content."""
        time = text_of(record, "timestamp")
        if time != self.time:
            self.time, self.occurrences = time, {}
        content = (text_of(block, "text", "id") for block in blocks_of(message.get("content")))
        name = digest(
            time, text_of(message, "summary", "command"), *content, role.replace("hookMessage", "custom")
        )
        # With no id to tell them apart, two equal entries are one that was repeated.
        self.occurrences[name] = self.occurrences.get(name, 0) + 1 if "id" in record else 1
        return f"{name}.{self.occurrences[name]}"


def _id_in(path: str) -> str:
    """A file is named `<time>_<id>.jsonl`."""
    return re.split(r"[/\\_]", path)[-1].removesuffix(".jsonl")
