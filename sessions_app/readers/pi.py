"""Pi sessions: a tree of entries, or in format 1 a plain list."""

import re
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from sessions_app.readers import calls
from sessions_app.readers.base import NeedsHistory, Reader
from sessions_app.readers.fields import (
    Record,
    arguments_of,
    blocks_of,
    count_of,
    digest,
    joined,
    keep_last,
    number_of,
    object_of,
    parse,
    text_of,
)
from sessions_app.readers.replies import with_images, written
from sessions_app.transcript.findings import Findings, TitleRank
from sessions_app.transcript.text import moment
from sessions_app.transcript.values import (
    Compaction,
    Detail,
    Entry,
    Kind,
    Request,
    Result,
    Status,
    Step,
    Supersede,
)

SILENT = {"model_change", "thinking_level_change", "label", "custom", "session_info"}
EXIT_CODE = re.compile(r"Command exited with code (-?\d{1,9})\s*$")
SKILL = re.compile(r'<skill name="([^"]+)"')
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
    # Migrating a file gives its entries random ids, so keys are made of time, role and occurrence.
    time: str = ""
    occurrences: dict[str, int] = {}
    previous: str = ""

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

    def _key(self, record: Record, role: str, content: object) -> str:
        time, identity = text_of(record, "timestamp"), text_of(record, "id") or digest(role, joined(content))
        if time != self.time:
            self.time, self.occurrences = time, {}
        if identity != self.previous or role not in self.occurrences:
            self.occurrences[role] = self.occurrences.get(role, 0) + 1
        self.previous = identity
        return f"{time}/{role}/{self.occurrences[role]}"

    def _steps(self, kind: str, record: Record, location: str) -> list[Step] | None:
        message = object_of(record, "message") if kind == "message" else record
        role = text_of(message, "role") if kind == "message" else kind
        content = message.get("content") or message.get("summary") or message.get("command")
        if kind in SILENT:
            return []
        if role == "toolResult":
            return self._result(message, location)
        if role == "assistant":
            return self._reply(self._key(record, role, content), message)
        text = joined(content)
        if role == "user":
            key, images = self._key(record, role, content), _count_images(content)
            prompt = Entry(
                key, Kind.PROMPT, text, mark=digest(key, text), detail=with_images(location, images)
            )
            if skill := SKILL.match(text):
                prompt.kind = Kind.COMMAND
                prompt.text = f"/skill:{skill[1]} {text.rpartition('</skill>')[2].strip()}".strip()
            return [prompt] if text.strip() or images else []
        if role == "bashExecution":
            key, output = self._key(record, role, content), text_of(message, "output")
            command = Entry(key, Kind.COMMAND, f"!{text}")
            return [command, Entry(f"{key}/output", Kind.NOTICE, output)] if output.strip() else [command]
        if role == "compaction":
            key = self._key(record, role, content)
            detail = Detail(compaction=Compaction(tokens_before=number_of(record, "tokensBefore")))
            boundary = Entry(key, Kind.COMPACTION, mark=digest(key, text), detail=detail)
            return [boundary, Entry(f"{key}/summary", Kind.CONTINUATION, text)] if text else [boundary]
        if role in ("branch_summary", "custom_message", "custom", "hookMessage"):
            shown = text.strip() and message.get("display") is not False
            return [Entry(self._key(record, "notice", content), Kind.NOTICE, text)] if shown else []
        return None

    def _reply(self, key: str, message: Record) -> list[Step]:
        blocks, parts = blocks_of(message.get("content")), []
        self.open_calls = {}
        for number, block in enumerate(blocks):
            if block.get("type") == "toolCall":
                self.open_calls[text_of(block, "id")] = f"{key}/{number}"
                parts.append(
                    calls.call(f"{key}/{number}", text_of(block, "name"), arguments_of(block, "arguments"))
                )
            else:
                parts.append(Entry(f"{key}/{number}", Kind.REPLY, text_of(block, "text")))
        model, stop, usage = text_of(message, "model"), message.get("stopReason"), object_of(message, "usage")
        read, wrote = count_of(usage, "cacheRead"), count_of(usage, "cacheWrite")
        tokens = (
            (count_of(usage, "input") + read + wrote, count_of(usage, "output")) if usage else (None, None)
        )
        thinking = "\n\n".join(filter(None, (text_of(block, "thinking") for block in blocks)))
        ends_turn = stop in ("stop", "length") if stop else None
        steps: list[Step] = [
            *written(parts, request=key, model=model, at=None, thinking=thinking, ends_turn=ends_turn)
        ]
        if steps or any(tokens) or stop == "error":
            steps.insert(0, Request(key, model, *tokens, read, wrote, failed=stop == "error"))
        if stop == "aborted":
            steps += [Result(call, Status.REFUSED) for call in self.open_calls.values()]
            steps.append(Entry(f"{key}/end", Kind.INTERRUPT, "Interrupted"))
        elif stop == "error":
            steps += [Result(call, Status.FAILED) for call in self.open_calls.values()]
            steps.append(
                Entry(f"{key}/end", Kind.ERROR, text_of(message, "errorMessage") or "Error", request=key)
            )
        return steps

    def _result(self, message: Record, location: str) -> list[Step]:
        if not (key := self.open_calls.get(text_of(message, "toolCallId"))):
            return []
        output, failed = joined(message.get("content")), message.get("isError") is True
        result = Result(key, calls.outcome(None, failed), output)
        if message.get("toolName") == "bash":
            match = EXIT_CODE.search(output[-60:]) if failed else None
            result.exit_code = int(match[1]) if match else None if failed else 0
        if failed and output.rstrip().endswith(("Command aborted", "Operation aborted")):
            result.status = Status.REFUSED
        if images := _count_images(message.get("content")):
            result.images = (location, images)
        return [result]


def _count_images(content: object) -> int:
    return sum(block.get("type") == "image" for block in blocks_of(content))


def _id_in(path: str) -> str:
    """A file is named `<time>_<id>.jsonl`."""
    return re.split(r"[/\\_]", path)[-1].removesuffix(".jsonl")
