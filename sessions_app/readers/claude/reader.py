import re
from collections.abc import Mapping
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import field

from sessions_app.readers.base import NeedsHistory, Reader
from sessions_app.readers.claude import asides
from sessions_app.readers.claude.records import Message, Record
from sessions_app.readers.claude.speech import Speech
from sessions_app.readers.claude.tree import Tree
from sessions_app.readers.fields import digest, keep_last, parse, text_of
from sessions_app.transcript.findings import MAIN, Findings, TitleRank
from sessions_app.transcript.text import moment
from sessions_app.transcript.values import TYPED, Entry, Kind, Step, ThreadKind

CHAINED = frozenset({"user", "assistant", "system", "attachment", "progress"})
NOTES = frozenset(
    {"agent-name", "ai-title", "atis-latch", "bridge-session", "custom-title", "file-history-snapshot"}
    | {"frame-link", "last-prompt", "mode", "permission-mode", "pr-link", "queue-operation", "relocated"}
    | {"summary", "tag", "worktree-state"}
)
UUID_SHAPE = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
KEPT_SIDECHAINS = 30
KEPT_SIDECHAIN_NODES = 200
KEPT_RECAPS = 30


class ClaudeReader(Reader):
    format = agent = "claude"
    label = "Claude Code"
    record_type = Record
    resume = ("claude", "--resume")

    session: str = ""
    parent: str = ""
    cwd: str = ""
    checkout: str = ""
    branch: str = ""
    title: str = ""
    title_rank: TitleRank = TitleRank.RECAP
    # A `summary` line titles the session that holds its leaf, which is often another one.
    recaps: dict[str, str] = {}
    tree: Tree = field(default_factory=Tree)
    # None for a sidechain that only warmed the cache.
    threads: dict[str, Speech | None] = {}
    sidechain_of: dict[str, str] = {}
    unnamed: int = 0

    @classmethod
    def folders(cls, environ: Mapping[str, str], home: Path) -> list[Path]:
        return [Path(environ.get("CLAUDE_CONFIG_DIR") or home / ".claude") / "projects"]

    @classmethod
    def recognises(cls, path: Path, head: list[dict[str, Any]]) -> bool:
        return any(
            (text_of(record, "type") in CHAINED and "sessionId" in record)
            or text_of(record, "type") in ("file-history-snapshot", "queue-operation", "permission-mode")
            or (record.get("type") == "summary" and "leafUuid" in record)
            for record in head
        )

    @classmethod
    def find_hints(cls, path: Path, head: list[dict[str, Any]]) -> dict[str, str]:
        hints = {"cwd": next(filter(None, (text_of(record, "cwd") for record in head)), "")}
        if path.name.startswith("agent-") and (sidecar := path.with_suffix(".meta.json")).is_file():
            about = parse(sidecar.read_bytes())
            hints |= {name: text_of(about, name)[:500] for name in ("agentType", "description", "toolUseId")}
        return {name: value for name, value in hints.items() if value}

    def read(self, record: Record, found: Findings) -> None:
        uuid = record.uuid or ""
        if record.type in NOTES:
            return self._note(record)
        if uuid in self.sidechain_of or self.tree.knows(uuid, record.parent_uuid, record.time):
            return
        found.unknown += record.type not in CHAINED
        if record.session_id and record.session_id != self.session:
            self._identify(record.session_id)
        is_main = not record.is_sidechain
        thread = MAIN if is_main else self._sidechain(record, uuid)
        steps = [] if record.type == "progress" else self._steps(thread, record, found.location)
        if is_main:
            self.cwd, self.branch = self.cwd or record.cwd or "", record.git_branch or self.branch
            steps = self._place(uuid, record, steps)
        if steps and self.session:
            found.session(self.session).thread(thread).steps += steps

    def _identify(self, session_id: str) -> None:
        """A resumed session's file is named for it, and may open with lines that name its origin."""
        stem = PurePosixPath(self.path).stem
        self.session = self.session or (stem if UUID_SHAPE.fullmatch(stem) else session_id)
        if session_id != self.session and not self.tree.turns[self.tree.current].last:
            self.parent = session_id

    def _note(self, record: Record) -> None:
        if record.custom_title:
            self._name(record.custom_title, TitleRank.CHOSEN)
        elif record.ai_title:
            self._name(record.ai_title, TitleRank.GENERATED)
        elif record.leaf_uuid and isinstance(record.summary, str):
            if record.leaf_uuid in islice(reversed(self.tree.nodes), KEPT_RECAPS):
                self._name(record.summary, TitleRank.RECAP)
            else:
                self.recaps[record.leaf_uuid] = record.summary[:200]
                keep_last(self.recaps, KEPT_RECAPS)
        elif record.worktree_session:
            self.checkout = text_of(record.worktree_session, "originalCwd")

    def _name(self, title: str, rank: TitleRank) -> None:
        if rank >= self.title_rank:
            self.title, self.title_rank = title[:500], rank

    def _sidechain(self, record: Record, uuid: str) -> str:
        """The oldest layout interleaves subagents in the main file, each rooted at a parentless record."""
        known = record.agent_id or self.sidechain_of.get(record.parent_uuid or "")
        if self.forgot and (known not in self.threads if known else record.parent_uuid):
            raise NeedsHistory
        thread = known or uuid or "sidechain"
        if uuid:
            self.sidechain_of[uuid] = thread
        return thread

    def _steps(self, thread: str, record: Record, location: str) -> list[Step]:
        message = record.message if isinstance(record.message, Message) else None
        if thread not in self.threads:
            opens = thread != MAIN and message and not record.parent_uuid
            warms_up = opens and (record.type == "assistant" or _text(message) == "Warmup")
            self.threads[thread] = None if warms_up else Speech()
        if (speech := self.threads[thread]) is None:
            return []
        key, at = self._key(record), moment(record.timestamp)
        steps: list[Step] = []
        if record.type == "assistant" and message:
            return speech.assistant(key, record, message, at)
        if record.type == "user" and message:
            steps = speech.user(key, record, message, at, location)
        elif record.type == "attachment":
            steps = asides.queued(key, record, location)
        elif record.type == "system":
            steps = asides.system(key, record, speech)
        for step in steps:
            if thread != MAIN and isinstance(step, Entry):
                step.kind, step.mark = Kind.BRIEF if step.kind in TYPED else step.kind, ""
        return steps

    def _key(self, record: Record) -> str:
        """An SDK fork renames every record, but says what each was called."""
        if record.forked_from:
            self.parent = text_of(record.forked_from, "sessionId") or self.parent
            if original := text_of(record.forked_from, "messageUuid"):
                return original
        if record.uuid:
            return record.uuid
        self.unnamed += 1
        return digest(self.session, str(record.timestamp), record.type, str(self.unnamed))

    def _place(self, uuid: str, record: Record, steps: list[Step]) -> list[Step]:
        entries = [step for step in steps if isinstance(step, Entry)]
        if uuid in self.recaps:
            self._name(self.recaps.pop(uuid), TitleRank.RECAP)
        if uuid and record.type == "user" and entries and entries[-1].kind == Kind.PROMPT:
            rewinds = self.tree.prompt(uuid, record.parent_uuid, entries[-1].key, record.time)
            return [] if rewinds is None else [*rewinds, *steps]
        if uuid:
            is_message = record.type == "assistant" or record.subtype == "compact_boundary"
            self.tree.add(uuid, record.parent_uuid, is_message=is_message)
        if entries and record.subtype not in asides.TURN_ENDS:
            self.tree.extend(entries[-1].key, record.time)
        return steps

    def describe(self, found: Findings) -> None:
        if not self.session:
            return
        session = found.session(self.session)
        session.title, session.title_rank, session.parent = self.title, self.title_rank, self.parent
        session.cwd, session.branch, session.checkout = self.cwd, self.branch, self.checkout
        for key, thread in session.threads.items():
            if key.startswith("acompact-"):
                thread.kind, thread.label = ThreadKind.UTILITY, "Compaction"
            elif key != MAIN:
                thread.kind, thread.label = ThreadKind.SUBAGENT, self.hints.get("description", "")
                thread.agent_type = self.hints.get("agentType", "")
                thread.spawn_key = self.hints.get("toolUseId", "")

    def forget(self) -> None:
        self.tree.forget()
        self.forgot |= keep_last(self.sidechain_of, KEPT_SIDECHAIN_NODES) or self.tree.forgot
        for key in [key for key in self.threads if key != MAIN][:-KEPT_SIDECHAINS]:
            del self.threads[key]
            self.forgot = True


def _text(message: Message | None) -> str:
    return "".join(block.text or "" for block in message.blocks) if message else ""
