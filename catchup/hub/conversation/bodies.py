"""What a folded message shows once it is opened."""

from typing import Any, NamedTuple

import msgspec
from django.utils.safestring import SafeString

from catchup.hub.conversation import code, markdown
from catchup.hub.conversation.rows import text_of
from sessions_app.transcript.values import Action, Entry, Kind, Status

WRITTEN = (Action.SPAWN, Action.ASK, Action.PROPOSE)
VERBATIM = (Kind.COMMAND, Kind.NOTICE, Kind.ERROR)


class Part(NamedTuple):
    title: str
    style: str  # "prose", "code" or "diff"
    html: SafeString


def parts_of(entry: Entry) -> list[Part]:
    tool = entry.tool
    if tool is None:
        texts = filter(None, (text_of(entry), entry.body, entry.output))
        return [_code("Text", text) if entry.kind in VERBATIM else _prose("Text", text) for text in texts]
    parts = []
    if entry.body and tool.action == Action.EDIT:
        parts.append(Part("Changes", "diff", code.diff(entry.body, "".join(tool.paths[:1]))))
    elif entry.body and tool.action in WRITTEN:
        parts.append(_prose("Request", entry.body))
    elif tool.action == Action.SHELL:
        parts.append(_code("Command", entry.body, "bash"))
    elif not tool.plan and (entry.body or entry.text):
        parts.append(_code("Input", entry.body or entry.text, "json" if entry.body.startswith("{") else ""))
    if entry.output and tool.action == Action.READ and tool.status == Status.OK:
        parts.append(Part("Result", "code", code.highlight(entry.output, code.lexer_for(entry.text))))
    elif entry.output:
        parts.append((_prose if tool.action == Action.SPAWN else _code)("Result", entry.output))
    return parts


def source_of(entry: Entry) -> str:
    """What Copy gives: a message as it was written, or a tool's input and then its output."""
    texts = (entry.body or entry.text, entry.output) if entry.tool else (text_of(entry) or entry.thinking,)
    return "\n\n".join(filter(None, texts))


def exchange_parts(record: dict[str, Any]) -> list[Part]:
    """A wire exchange's request and response, with a streamed reply as the text that it was."""
    parts = []
    for side in ("request", "response"):
        fields = dict(record.get(side) or {})
        bodies = [fields.pop(name) for name in ("body", "bodyRaw") if name in fields]
        for title, value in [(side, fields), *((f"{side} body", body) for body in bodies)]:
            if isinstance(value, str):
                parts.append(_code(title.capitalize(), value))
            elif value:
                parts.append(
                    _code(
                        title.capitalize(), msgspec.json.format(msgspec.json.encode(value)).decode(), "json"
                    )
                )
    return parts


def _prose(title: str, text: str) -> Part:
    return Part(title, "prose", markdown.render(text))


def _code(title: str, text: str, language: str = "") -> Part:
    return Part(title, "code", code.highlight(text, code.lexer_named(language)))
