"""One line of a trace: a request to a model, and its response."""

import re
from dataclasses import dataclass
from datetime import datetime

from sessions_app.readers.cctrace import streams
from sessions_app.readers.cctrace.dialects import Turn, message_of, request_of
from sessions_app.readers.fields import Record, blocks_of, count_of, digest, object_of, parse, text_of
from sessions_app.transcript import masking
from sessions_app.transcript.text import moment
from sessions_app.transcript.values import Request

SESSION_HEADERS = ("session-id", "x-grok-session-id", "x-opencode-session")
AGENT_HEADER = "x-claude-code-agent-id"
THREAD_HEADER = "thread-id"
OLD_SESSION_ID = re.compile(r"session_([0-9a-zA-Z-]{8,})")


@dataclass(slots=True)
class Exchange:
    id: str
    session_id: str
    headers: Record
    body: Record
    started: datetime | None
    ended: datetime | None
    system: list[str]
    history: list[Turn]
    reply: Turn
    request: Request
    error: str

    @classmethod
    def of(cls, record: Record) -> "Exchange":
        sent, received = object_of(record, "request"), object_of(record, "response")
        body, message = object_of(sent, "body"), _message(received)
        exchange_id = text_of(record, "id") or digest(str(moment(sent.get("timestamp"))))
        request = Request(exchange_id, text_of(message, "model") or text_of(body, "model"))
        if usage := object_of(message, "usage"):
            request.cache_read_tokens = count_of(usage, "cache_read_input_tokens")
            request.cache_write_tokens = count_of(usage, "cache_creation_input_tokens")
            cached = request.cache_read_tokens + request.cache_write_tokens
            request.input_tokens = count_of(usage, "input_tokens") + cached
            request.output_tokens = count_of(usage, "output_tokens")
        error = _error(received, message)
        request.failed = bool(error)
        return cls(
            exchange_id,
            session_id_of(sent),
            headers_of(sent),
            body,
            moment(sent.get("timestamp")),
            moment(received.get("timestamp")) or moment(sent.get("timestamp")),
            *request_of(body, is_anthropic="/v1/messages" in path_of(sent)),
            Turn("assistant", [] if error else blocks_of(message.get("content"))),
            request,
            error,
        )


def path_of(sent: Record) -> str:
    return text_of(sent, "url").partition("?")[0]


def is_model_call(sent: Record) -> bool:
    path = path_of(sent)
    is_anthropic = "/v1/messages" in path and "count_tokens" not in path
    return is_anthropic or path.endswith(("/responses", "/chat/completions"))


def headers_of(sent: Record) -> Record:
    return {name.lower(): value for name, value in object_of(sent, "headers").items()}


def session_id_of(sent: Record) -> str:
    user = text_of(object_of(sent, "body", "metadata"), "user_id")
    if session_id := text_of(parse(user), "session_id"):
        return session_id
    if old := OLD_SESSION_ID.search(user):
        return old[1]
    return text_of(headers_of(sent), *SESSION_HEADERS) or text_of(object_of(sent, "body"), "prompt_cache_key")


def _message(received: Record) -> Record:
    if not (stream := text_of(received, "bodyRaw", "body")):
        return message_of(object_of(received, "body"))
    message = streams.assemble(stream)
    for block in blocks_of(message.get("content")):
        block.update(
            {name: masking.mask(text_of(block, name)) for name in ("text", "thinking") if name in block}
        )
    return message


def _error(received: Record, message: Record) -> str:
    if not received:
        return "The request got no response"
    status = count_of(received, "status")
    cause = text_of(object_of(message, "error"), "message", "type") or text_of(message, "error")
    if status >= 400:
        return f"HTTP {status}: {cause}" if cause else f"HTTP {status}"
    return cause
