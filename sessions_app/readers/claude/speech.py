"""Turns one thread's user and assistant records into messages."""

from datetime import datetime

from msgspec import Struct, field

from sessions_app.readers.claude import harness
from sessions_app.readers.claude.calls import Calls
from sessions_app.readers.claude.records import Message, Record
from sessions_app.readers.entries import with_images
from sessions_app.readers.fields import arguments_of, count_of, object_of, text_of
from sessions_app.transcript.values import TYPED, Detail, Entry, Kind, Request, Result, Status, Step

ENDS_TURN = {"end_turn": True, "stop_sequence": True, "refusal": True, "tool_use": False, "pause_turn": False}


class Speech(Struct):
    """A reply spans many lines, one for each block, so the latest is kept until the next begins."""

    request: str = ""
    model: str = ""
    texts: list[str] = []
    at: datetime | None = None
    thinking: str = ""  # waits for the next message of its request
    has_tools: bool = False
    calls: Calls = field(default_factory=Calls)

    def assistant(self, key: str, record: Record, message: Message, at: datetime | None) -> list[Step]:
        request, model = message.id or key, message.model or ""
        if record.is_api_error_message:
            self.texts = []
            text = "\n".join(block.text or "" for block in message.blocks)
            return [Entry(key, Kind.ERROR, text, at), Request(key, failed=True)]
        if model == "<synthetic>":
            return []
        if request != self.request:
            self.request, self.model = request, model
            self.texts, self.thinking, self.has_tools = [], "", False
        steps: list[Step] = []
        grew = False
        for block in message.blocks:
            if block.type == "tool_use" and block.id:
                if self.texts and not self.has_tools:
                    steps.append(self.reply(ends_turn=False))
                self.has_tools = True
                entry = self.calls.begin(block.id, block.name or "", arguments_of({"": block.input}, ""))
                entry.at, entry.model, entry.request = at, model, request
                entry.thinking, self.thinking = self.thinking, ""
                steps.append(entry)
            elif block.type == "thinking":
                self.thinking += (block.thinking or "").strip()
            elif block.type == "text" and (text := (block.text or "").strip()) and text not in self.texts:
                self.at = self.at if self.texts else at
                self.texts.append(text)
                grew = True
        if grew or (self.texts and message.stop_reason and not self.has_tools):
            steps.append(self.reply(False if self.has_tools else ENDS_TURN.get(message.stop_reason or "")))
        steps.append(_request(request, model, message))
        return steps

    def reply(self, ends_turn: bool | None) -> Entry:
        entry = Entry(
            self.request, Kind.REPLY, "\n\n".join(self.texts), self.at, detail=Detail(ends_turn=ends_turn)
        )
        entry.model, entry.request = self.model, self.request
        entry.thinking, self.thinking = self.thinking, ""
        return entry

    def turn_ended(self) -> list[Step]:
        return [self.reply(ends_turn=True)] if self.texts and not self.has_tools else []

    def user(
        self, key: str, record: Record, message: Message, at: datetime | None, location: str
    ) -> list[Step]:
        steps: list[Step] = []
        texts, images = [], 0
        for block in message.blocks:
            if block.type == "tool_result":
                result = self.calls.finish(block, record, location)
                result.at = at
                steps.append(result)
            elif block.type == "text":
                texts.append(block.text or "")
            images += block.type == "image"
        if record.is_meta or not (texts or images):
            return steps
        text = "\n\n".join(texts)
        kind, shown = (Kind.CONTINUATION, text) if record.is_compact_summary else harness.classify(text)
        if kind == Kind.PROMPT and not _is_typed(record):
            kind = Kind.NOTICE
        if kind in TYPED:
            self.texts = []
        if shown or images:
            mark = key if kind in TYPED else ""
            steps.append(Entry(key, kind, shown, at, mark=mark, detail=with_images(location, images)))
        return steps + outcome(text, at) if kind == Kind.NOTICE else steps


def outcome(notification: str, at: datetime | None) -> list[Step]:
    """Work sent to the background reports back in a notification that names its call."""
    if not (call := harness.tagged(notification, "tool-use-id")):
        return []
    status = Status.FAILED if harness.tagged(notification, "status") == "failed" else None
    return [Result(call, status, harness.tagged(notification, "result") or None, at)]


def _is_typed(record: Record) -> bool:
    origin = text_of(object_of({"": record.origin}, ""), "kind")
    return record.prompt_source != "system" and origin in ("", "human", "user")


def _request(key: str, model: str, message: Message) -> Request:
    if not (usage := message.usage):
        return Request(key, model)
    read, written = count_of(usage, "cache_read_input_tokens"), count_of(usage, "cache_creation_input_tokens")
    fresh = count_of(usage, "input_tokens")
    return Request(key, model, fresh + read + written, count_of(usage, "output_tokens"), read, written)
