"""Codex CLI rollouts: unwrapped, wrapped and paginated."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import field

from sessions_app.readers.base import Reader
from sessions_app.readers.codex import header as headers
from sessions_app.readers.codex.conversation import Conversation
from sessions_app.readers.codex.header import Header
from sessions_app.readers.codex.repeats import Repeats
from sessions_app.readers.fields import Record, joined, keep_last, number_of, object_of, text_of
from sessions_app.transcript.findings import MAIN, Findings, TitleRank
from sessions_app.transcript.text import moment
from sessions_app.transcript.values import Entry, Kind, Request, Result, Step

IGNORED = {"world_state", "token_usage_record", "inter_agent_communication_metadata"}
KEPT_PROMPTS = 20


class CodexReader(Reader):
    format = agent = "codex"
    label = "Codex"
    patterns = ("*.jsonl", "*.jsonl.zst")
    resume = ("codex", "resume")

    header: Header = field(default_factory=Header)
    conversation: Conversation = field(default_factory=Conversation)
    repeats: Repeats = field(default_factory=Repeats)
    # A fork opens with its parent's history, until the first turn of its own.
    may_replay: bool = False
    replaying: bool = False

    @classmethod
    def folders(cls, environ: Mapping[str, str], home: Path) -> list[Path]:
        root = Path(environ.get("CODEX_HOME") or home / ".codex")
        return [root / "sessions", root / "archived_sessions"]

    @classmethod
    def recognises(cls, path: Path, head: list[Record]) -> bool:
        if path.suffix == ".zst" and path.with_suffix("").exists():
            return False
        return any(
            headers.meta_of(record) or (record.get("type") == "response_item" and "payload" in record)
            for record in head
        )

    @classmethod
    def find_hints(cls, path: Path, head: list[Record]) -> dict[str, str]:
        return headers.find_hints(path, head)

    @property
    def source_id(self) -> str:
        return self.hints.get("root") or self.header.root or self.header.id

    def read(self, record: Record, found: Findings) -> None:
        if meta := headers.meta_of(record):
            self._open(meta, found)
            return
        if not self.header.id:  # the header was damaged, but the file's name has the id too
            named = headers.UUID_TEXT.search(self.path.rpartition("/")[2])
            self._open({"id": named[0] if named else self.path}, found)
        kind = text_of(record, "type")
        if kind in IGNORED or "record_type" in record or self.repeats.is_repeat(record):
            return
        payload = object_of(record, "payload")
        if self.may_replay:
            self._follow_replay(record, payload)
        steps = self._steps(kind, record, payload, found)
        if steps is None:
            found.unknown += 1
        elif steps and not (
            self.replaying and self.header.root
        ):  # a child's copy is its session's main thread
            self._emit(steps, record, found)

    def _open(self, meta: Record, found: Findings) -> None:
        header = Header.of(meta)
        if self.header.id:
            if header.id not in ("", self.header.id) and not self.conversation.last_key:
                self.conversation.origin = header.id
                self.header.forked_from = self.header.forked_from or header.id
                self.may_replay = True
            return
        if not header.id:
            return
        self.header = header
        self.conversation.origin = header.forked_from or header.id
        self.conversation.inherits = header.inherits
        self.may_replay = bool(header.forked_from) or header.first_own_ordinal is not None
        if not header.root:
            session, git = found.session(header.id), object_of(meta, "git")
            session.cwd = text_of(meta, "cwd")
            session.branch, session.repository = text_of(git, "branch"), text_of(git, "repository_url")

    def _follow_replay(self, record: Record, payload: Record) -> None:
        """Claim a replay only on evidence. Failing that, the hub finds it by comparing with the parent."""
        ordinal = number_of(record, "ordinal")
        if ordinal is not None and self.header.first_own_ordinal is not None:
            self.may_replay = self.replaying = ordinal < self.header.first_own_ordinal
        elif payload.get("type") == "task_started" or record.get("type") == "turn_context":
            turn_id = text_of(payload, "turn_id")
            if turn_id and turn_id != self.conversation.turn:
                started = moment(payload.get("started_at") or record.get("timestamp"))
                self.replaying = self.header.predates(turn_id, started.timestamp() if started else None)
                self.may_replay = self.replaying

    def _steps(self, kind: str, record: Record, payload: Record, found: Findings) -> list[Step] | None:
        if kind == "event_msg":
            return self.conversation.event(payload, forgot=self.forgot)
        if kind == "turn_context":
            return self.conversation.context(payload)
        if kind == "compacted":
            return self.conversation.compacted(payload)
        item = payload if kind == "response_item" else record
        if item.get("role") == "user" and not self.header.root and not self.conversation.last_key:
            session = found.session(self.source_id)
            session.cwd = headers.cwd_in(joined(item.get("content"))) or session.cwd
        return self.conversation.item(item, found.location)

    def _emit(self, steps: list[Step], record: Record, found: Findings) -> None:
        at = moment(record.get("timestamp") or self.header.created)
        for step in steps:
            if isinstance(step, Entry | Result):
                step.at = at
            if isinstance(step, Entry | Request):
                step.replayed = self.replaying
            if isinstance(step, Entry) and step.kind == Kind.PROMPT and self.header.root:
                step.kind, step.mark = Kind.BRIEF, ""
        found.session(self.source_id).thread(self.header.id if self.header.root else MAIN).steps += steps

    def describe(self, found: Findings) -> None:
        header = self.header
        if not header.id:
            return
        session = found.session(self.source_id)
        if header.root:
            thread = session.thread(header.id)
            thread.kind, thread.label, thread.agent_type = header.kind, header.label, header.agent_type
        else:
            session.parent = header.forked_from
            session.title, session.title_rank = self.hints.get("title", ""), TitleRank.CHOSEN

    def forget(self) -> None:
        self.forgot |= self.repeats.forget() | keep_last(self.conversation.prompts, KEPT_PROMPTS)
