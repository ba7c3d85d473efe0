"""Gemini CLI chats: a log of operations, or one JSON object that is read as the same log."""

from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from msgspec import Struct

from sessions_app.readers import wholes
from sessions_app.readers.base import Document, NeedsHistory, Reader
from sessions_app.readers.entries import compacted
from sessions_app.readers.fields import Record, digest, keep_last, object_of, objects_of, text_of
from sessions_app.readers.gemini.messages import steps_of, text_in
from sessions_app.readers.gemini.project import find_cwd
from sessions_app.transcript.findings import MAIN, Findings, TitleRank
from sessions_app.transcript.text import moment
from sessions_app.transcript.values import Compaction, Entry, Kind, Step, Supersede, ThreadKind

STOCK_REPLY = "Got it. Thanks for the additional context!"
KEPT_MESSAGES = 30


class Place(Struct, array_like=True):
    """A message in the live history."""

    prompt: str = ""  # a digest of its text, if a person typed it
    first: str = ""  # the keys it gave. A copy made by compaction gives none.
    last: str = ""


class GeminiReader(Reader):
    format = agent = "gemini"
    label = "Gemini CLI"
    patterns = ("*.jsonl", "*.json")
    resume = ("gemini", "--resume")

    session_id: str = ""
    thread: str = MAIN
    history: dict[str, Place] = {}
    latest: str = ""  # the time of the newest message

    @classmethod
    def folders(cls, environ: Mapping[str, str], home: Path) -> list[Path]:
        return [Path(environ.get("GEMINI_CLI_HOME") or home) / ".gemini/tmp"]

    @classmethod
    def recognises(cls, path: Path, head: list[Record]) -> bool:
        if path.suffix != ".json":
            return bool(head) and {"sessionId", "projectHash"} <= head[0].keys()
        if path.with_suffix(".jsonl").exists():
            return False
        opening = wholes.opening_of(path)
        return b'"sessionId"' in opening and b'"projectHash"' in opening

    @classmethod
    def documents(cls, path: Path, since: float = 0) -> Iterator[Document] | None:
        if path.suffix != ".json":
            return None
        chat = wholes.load_file(path)
        header = {name: value for name, value in chat.items() if name not in ("messages", "lastUpdated")}
        records = {text_of(each, "id"): wholes.line(each) for each in objects_of(chat, "messages")}
        return iter([Document("", {"#header": wholes.line(header), **records})])

    @classmethod
    def find_hints(cls, path: Path, head: list[Record]) -> dict[str, str]:
        return {"cwd": cwd} if (cwd := find_cwd(path, head)) else {}

    def read(self, record: Record, found: Findings) -> None:
        if not self.session_id:
            self._open(record)
        if "$rewindTo" in record:
            steps = self._rewind(text_of(record, "$rewindTo"))
        elif text_of(record, "id"):
            steps = self._message(record, found)
        elif "$set" in record or "sessionId" in record:
            fields = object_of(record, "$set") or record
            if not self.thread and (summary := text_of(fields, "summary")):
                session = found.session(self.session_id)
                session.title, session.title_rank = summary, TitleRank.GENERATED
            steps = self._replace_history(fields, found)
        else:
            found.unknown += 1
            return
        thread = found.session(self.session_id).thread(self.thread)
        thread.steps += steps
        if self.thread:
            thread.kind = ThreadKind.SUBAGENT

    def forget(self) -> None:
        self.forgot |= keep_last(self.history, KEPT_MESSAGES)

    def _open(self, header: Record) -> None:
        path = PurePosixPath(self.path)
        self.session_id = text_of(header, "sessionId") or path.stem or self.path
        if path.parent.parent.name == "chats":
            self.session_id, self.thread = path.parent.name, self.session_id
        elif header.get("kind") == "subagent":
            self.thread = path.stem

    def _message(self, message: Record, found: Findings) -> list[Step]:
        steps = steps_of(message, found.location)
        if steps is None:
            found.unknown += 1
            return []
        entries = [step for step in steps if isinstance(step, Entry)]
        self._remember(message, entries)
        if self.thread and entries and entries[0].kind == Kind.PROMPT:
            entries[0].kind, entries[0].mark = Kind.BRIEF, ""
        return steps

    def _remember(self, message: Record, entries: list[Entry]) -> None:
        key, time = text_of(message, "id"), text_of(message, "timestamp")
        if self.forgot and key not in self.history and time < self.latest:  # it may replace a forgotten one
            raise NeedsHistory
        self.latest = max(self.latest, time)
        text = text_in(message) if message.get("type") == "user" else ""
        keys = (entries[0].key, entries[-1].key) if entries else ()
        self.history[key] = Place(digest(text) if text else "", *keys)

    def _rewind(self, target: str) -> list[Step]:
        if self.forgot:
            raise NeedsHistory
        if target not in self.history:
            return []
        keys, place = list(self.history), self.history[target]
        start = keys.index(target)
        if place.prompt and not place.first:  # a copy: go back to the prompt that it stands for
            earlier = [at for at in range(start) if self.history[keys[at]].prompt == place.prompt]
            start = max((at for at in earlier if self.history[keys[at]].first), default=start)
        dropped = [self.history.pop(key) for key in keys[start:]]
        return [Supersede(place.first, place.last) for place in dropped if place.first]

    def _replace_history(self, fields: Record, found: Findings) -> list[Step]:
        """The list restates what was read already, so only messages newer than all of that are news."""
        messages = [message for message in objects_of(fields, "messages") if text_of(message, "id")]
        fresh = [each for each in messages if text_of(each, "timestamp") > self.latest or not self.latest]
        summary = next((at for at in range(len(fresh)) if _is_summary(fresh[at : at + 2])), None)
        if summary is None:
            is_current = not fresh and text_of(fields, "lastUpdated") >= self.latest
            is_cut = is_current and messages and messages[-1].get("type") == "gemini"
            steps = self._drop_after(text_of(messages[-1], "id")) if is_cut else []
            return steps + [step for message in fresh for step in self._message(message, found)]
        key, at = text_of(fresh[summary], "id"), moment(fresh[summary].get("timestamp"))
        text = text_in(fresh[summary])
        compaction = Compaction(mode="fold" if len(fresh) > summary + 2 else "rewrite")
        for message in fresh[summary:]:
            self._remember(message, [])
        entries = compacted(key, compaction, text, mark=digest(key, text))
        for entry in entries:
            entry.at = at
        return [*entries]

    def _drop_after(self, last: str) -> list[Step]:
        """Any prompt after the new list's last message has left the history."""
        if last not in self.history and self.forgot:
            raise NeedsHistory
        keys = list(self.history)
        later = keys[keys.index(last) + 1 :] if last in self.history else []
        prompt = next((key for key in later if self.history[key].prompt and self.history[key].first), None)
        return self._rewind(prompt) if prompt else []


def _is_summary(pair: list[Record]) -> bool:
    """Compaction has no marker: it is a summary posing as a prompt, then a stock reply."""
    if pair[0].get("type") != "user":
        return False
    is_stock = len(pair) == 2 and text_in(pair[1]) == STOCK_REPLY and "tokens" not in pair[1]
    return is_stock or "<state_snapshot>" in text_in(pair[0])
