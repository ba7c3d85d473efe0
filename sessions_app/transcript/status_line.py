"""The line with which an agent may end a reply, to say how its turn went."""

import re
from typing import NamedTuple

import msgspec

from config import limits
from sessions_app.transcript.text import one_line

MARKER = "AGENT_NOTIFY_SUMMARY"

# At the start of the line, or glued to prose. After a space or a backtick it is only being quoted.
_OPENING = re.compile(
    rf"^\s*+{MARKER}(?:\s*+(?=[{{\[])|$| (?![a-z]+ [a-z]+ ))|(?<=[^\s`]){MARKER}\s*+(?=\{{)"
)


class StatusLine(msgspec.Struct, omit_defaults=True):
    version: int | None = None
    agent: str = ""
    project: str = ""
    status: str = ""
    action: str = ""
    summary: str = ""


class Parsed(NamedTuple):
    prose: str  # the reply without a valid line
    line: StatusLine | None = None
    error: str = ""  # why what looked like a status line is not one


def parse(reply: str) -> Parsed:
    if MARKER not in reply:
        return Parsed(reply)
    before, newline, last = reply.rstrip().rpartition("\n")
    opening = _OPENING.search(last)
    if not opening:
        return Parsed(reply)
    try:
        fields = msgspec.json.decode(last[opening.end() :].encode(errors="replace"), type=dict[str, object])
    except (msgspec.DecodeError, RecursionError) as error:
        return Parsed(reply, error=str(error))
    return Parsed((before + newline + last[: opening.start()]).rstrip(), _keep_well_typed(fields))


def strip(reply: str) -> str:
    """The reply as pages show it: without a valid status line."""
    return parse(reply).prose


def _keep_well_typed(fields: dict[str, object]) -> StatusLine:
    version = fields.get("version")
    texts = {
        name: one_line(value, limits.MAX_EVENT_SUMMARY_CHARS)
        for name in ("agent", "project", "status", "action", "summary")
        if isinstance(value := fields.get(name), str)
    }
    return StatusLine(version if type(version) is int else None, **texts)
