"""Copilot CLI event logs, with subagents interleaved."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from sessions_app.readers import calls
from sessions_app.readers.base import Reader
from sessions_app.readers.copilot import events
from sessions_app.readers.copilot.account import Account
from sessions_app.readers.entries import written
from sessions_app.readers.fields import (
    Record,
    arguments_of,
    count_of,
    digest,
    keep_last,
    object_of,
    objects_of,
    text_of,
)
from sessions_app.transcript.findings import Findings, FoundSession, TitleRank
from sessions_app.transcript.text import moment
from sessions_app.transcript.values import (
    Entry,
    Kind,
    Request,
    Result,
    Status,
    Step,
    ThreadKind,
)

SILENT = re.compile(
    r"(?:hook|skill|permission|system|subagent)\.\w+|assistant\.(?:turn_start|turn_end|reasoning)"
    r"|tool\.(?:execution_start|user_requested)|session\.(?:info|warning|shutdown|truncation|handoff"
    r"|task_complete|usage_checkpoint|auto_mode_resolved|model_change|compaction_\w+|\w+_changed)"
)
TITLE = re.compile(r"^(?:name|summary): +['\"]?([^|>\s].*?)['\"]?\r?$", re.MULTILINE)
MAX_OPEN_CALLS = 100


class CopilotReader(Reader):
    format = agent = "copilot"
    label = "Copilot CLI"
    resume = ("copilot", "--resume")

    session_id: str = ""
    model: str = ""
    accounts: dict[str, Account] = {}
    last_shutdown: str = ""
    open_calls: dict[str, str] = {}  # the thread of each

    @classmethod
    def folders(cls, environ: Mapping[str, str], home: Path) -> list[Path]:
        return [Path(environ.get("COPILOT_HOME") or home / ".copilot") / "session-state"]

    @classmethod
    def recognises(cls, path: Path, head: list[Record]) -> bool:
        return any(each.get("type") in ("session.start", "user.message") and "data" in each for each in head)

    @classmethod
    def find_hints(cls, path: Path, head: list[Record]) -> dict[str, str]:
        hints = {"cwd": text_of(object_of(head[0], "data", "context"), "cwd") if head else ""}
        workspace = path.with_name("workspace.yaml")
        if workspace.is_file() and (title := TITLE.search(workspace.read_text("utf-8-sig", "replace"))):
            hints["title"] = title[1][:200]
        return {name: value for name, value in hints.items() if value}

    def read(self, record: Record, found: Findings) -> None:
        kind, data = text_of(record, "type"), object_of(record, "data")
        if not self.session_id:
            path = PurePosixPath(self.path)
            self.session_id = text_of(data, "sessionId") or (
                path.parent.name if path.stem == "events" else path.stem
            )
        session = found.session(self.session_id)
        thread = text_of(record, "agentId") or text_of(data, "parentToolCallId")
        if kind in ("session.start", "session.resume", "session.context_changed"):
            _place(session, object_of(data, "context") or data)
        elif kind == "subagent.started" and (call := text_of(data, "toolCallId")):
            child = session.thread(thread or call)
            child.kind, child.spawn_key = ThreadKind.SUBAGENT, call
            child.agent_type = text_of(data, "agentName")
        elif steps := self._steps(kind, record, thread, found):
            for step in steps:
                if isinstance(step, Entry | Result):
                    step.at = moment(record.get("timestamp"))
            session.thread(thread).steps += steps
            if thread:
                session.thread(thread).kind = ThreadKind.SUBAGENT

    def describe(self, found: Findings) -> None:
        if self.session_id and (title := self.hints.get("title")):
            session = found.session(self.session_id)
            session.title, session.title_rank = title, TitleRank.GENERATED

    def _steps(self, kind: str, record: Record, thread: str, found: Findings) -> list[Step]:
        data, time = object_of(record, "data"), text_of(record, "timestamp")
        key = text_of(record, "id") or digest(time, kind, text_of(data, "content"))
        match kind:
            case "user.message":
                return events.prompt(key, data, thread, found.location)
            case "assistant.message":
                return self._reply(key, data, thread)
            case "tool.execution_start" if text_of(data, "toolCallId") not in self.open_calls:
                return [self._call(key, data, thread)]
            case "tool.execution_complete":
                self.open_calls.pop(text_of(data, "toolCallId"), None)
                return [events.result(data)]
            case "session.model_change" | "session.auto_mode_resolved" if not thread:
                model = text_of(data, "chosenModel", "newModel")
                self.model = "" if model == "auto" else model
            case "session.error" | "subagent.failed" if thread or kind == "session.error":
                error = Entry(key, Kind.ERROR, text_of(data, "message", "error") or "Error", request=key)
                return [Request(key, self.model, failed=True), error]
            case "abort":
                stopped = [call for call, owner in self.open_calls.items() if owner == thread]
                self.open_calls = {call: owner for call, owner in self.open_calls.items() if owner != thread}
                return [
                    *(Result(call, Status.REFUSED) for call in stopped),
                    Entry(key, Kind.INTERRUPT, "Interrupted"),
                ]
            case "session.info" if data.get("infoType") == "rewind":
                return [Entry(key, Kind.NOTICE, text_of(data, "message"))]
            case "session.compaction_complete" if data.get("success") is not False:
                return events.compaction(key, data)
            case "session.shutdown" if not time or time > self.last_shutdown:
                self.last_shutdown = time
                metrics = object_of(data, "modelMetrics")
                return [
                    self.accounts.setdefault(model, Account()).close(f"{key}/{model}", model, usage)
                    for model in metrics
                    if (usage := object_of(metrics, model, "usage"))
                ]
            case _:
                found.unknown += not SILENT.fullmatch(kind)
        return []

    def _reply(self, key: str, data: Record, thread: str) -> list[Step]:
        model, output = text_of(data, "model") or self.model, count_of(data, "outputTokens")
        parts = [Entry(key, Kind.REPLY, text_of(data, "content"))]
        parts += [
            self._call(f"{key}/{n}", each, thread) for n, each in enumerate(objects_of(data, "toolRequests"))
        ]
        self.accounts.setdefault(model, Account()).output_since += output
        is_last_chunk = count_of(data, "chunkIndex") + 1 >= count_of(data, "chunkCount")
        thinking = text_of(data, "reasoningText")
        ends_turn = is_last_chunk and data.get("phase") != "commentary"
        entries = written(parts, request=key, model=model, at=None, thinking=thinking, ends_turn=ends_turn)
        return [Request(key, model, output_tokens=output, calls=int(is_last_chunk)), *entries]

    def _call(self, fallback_key: str, call: Record, thread: str) -> Entry:
        key = text_of(call, "toolCallId") or fallback_key
        self.open_calls[key] = thread
        keep_last(self.open_calls, MAX_OPEN_CALLS)
        return calls.call(key, text_of(call, "name", "toolName"), arguments_of(call, "arguments"))


def _place(session: FoundSession, context: Record) -> None:
    session.cwd = text_of(context, "cwd") or session.cwd
    session.branch = text_of(context, "branch") or session.branch
    if repository := text_of(context, "repository"):
        session.repository = f"https://{text_of(context, 'repositoryHost') or 'github.com'}/{repository}"
