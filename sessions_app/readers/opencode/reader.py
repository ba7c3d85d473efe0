"""OpenCode's database and its exports. Both reach the hub as the records of `records.py`."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from sessions_app.readers import wholes
from sessions_app.readers.base import Document, Reader
from sessions_app.readers.fields import Record, count_of, object_of, objects_of, text_of
from sessions_app.readers.opencode.messages import steps_of
from sessions_app.readers.opencode.records import session_records
from sessions_app.transcript.findings import MAIN, Findings, TitleRank
from sessions_app.transcript.values import Entry, Kind, Request, Supersede, ThreadKind

SQLITE = b"SQLite format 3\0"
EXPORT = re.compile(
    rb'\{\s*"info"\s*:\s*\{.*?"id"\s*:\s*"ses_|\{\s*"messages"\s*:\s*\[\s*\{\s*"(?:info|parts)"', re.DOTALL
)
UNTITLED = re.compile(r"(?:New|Child) session - \d{4}-")
FORK_TITLE = re.compile(r" \(fork #\d+\)$")
CHILD_TITLE = re.compile(r" \(@(\S+) subagent\)$")


class OpenCodeReader(Reader):
    format = agent = "opencode"
    label = "OpenCode"
    patterns = ("opencode*.db", "ses_*.json")
    resume = ("opencode", "--session")

    session_id: str = ""
    thread: str = MAIN
    forked_at: int = 0
    reverted: set[str] = set()

    @classmethod
    def folders(cls, environ: Mapping[str, str], home: Path) -> list[Path]:
        root = Path(environ.get("XDG_DATA_HOME") or home / ".local/share") / "opencode"
        return [root, root / database] if (database := environ.get("OPENCODE_DB")) else [root]

    @classmethod
    def recognises(cls, path: Path, head: list[Record]) -> bool:
        opening = wholes.opening_of(path)
        return opening.startswith(SQLITE) or bool(EXPORT.match(opening.lstrip(b"\xef\xbb\xbf \t\r\n")))

    @classmethod
    def documents(cls, path: Path, since: float = 0) -> Iterator[Document]:
        if wholes.opening_of(path).startswith(SQLITE):
            from sessions_app.readers.opencode import database  # the hub has no use for sqlite3

            return database.documents(path, since)
        export = wholes.load_file(path)
        return iter(
            [Document("", session_records(object_of(export, "info"), objects_of(export, "messages")))]
        )

    @classmethod
    def find_hints(cls, path: Path, head: list[Record]) -> dict[str, str]:
        cwd = text_of(object_of(head[0], "session"), "directory") if head else ""
        return {"cwd": cwd} if cwd else {}

    def read(self, record: Record, found: Findings) -> None:
        info = object_of(record, "info")
        message_id = text_of(info, "id")
        if session := object_of(record, "session"):
            self._describe(session, found)
        elif not self.session_id or not message_id or "role" not in info:
            found.damaged += 1
        elif (steps := steps_of(info, objects_of(record, "parts"), found.location)) is None:
            found.unknown += 1
        else:
            entries = [step for step in steps if isinstance(step, Entry)]
            if self.thread and entries and entries[0].kind == Kind.PROMPT:
                entries[0].kind, entries[0].mark = Kind.BRIEF, ""
            for step in steps:
                if isinstance(step, Entry | Request):
                    step.replayed = _milliseconds(object_of(info, "time")) < self.forked_at
            is_reverted = record.get("reverted") is True
            if entries and (is_reverted or message_id in self.reverted):
                steps.append(Supersede(entries[0].key, entries[-1].key, is_reverted))
                (self.reverted.add if is_reverted else self.reverted.discard)(message_id)
            found.session(self.session_id).thread(self.thread).steps += steps

    def _describe(self, info: Record, found: Findings) -> None:
        own_id, root, title = text_of(info, "id"), text_of(info, "rootID", "parentID"), text_of(info, "title")
        if not own_id:
            return
        self.session_id, self.thread = (root, own_id) if root else (own_id, MAIN)
        self.forked_at = _milliseconds(info) if info.get("forkID") or FORK_TITLE.search(title) else 0
        session = found.session(self.session_id)
        if root:
            thread = session.thread(own_id)
            thread.kind, thread.label = ThreadKind.SUBAGENT, CHILD_TITLE.sub("", title)
            thread.agent_type = match[1] if (match := CHILD_TITLE.search(title)) else ""
        else:
            session.cwd, session.parent = text_of(info, "directory"), text_of(info, "forkID")
            session.title, session.title_rank = "" if UNTITLED.match(title) else title, TitleRank.GENERATED


def _milliseconds(time: Record) -> int:
    return count_of(time, "created", limit=2**53)
