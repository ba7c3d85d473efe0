"""The parts of a message that search covers."""

import re
from collections.abc import Iterator
from enum import StrEnum

from sessions_app.transcript import commands, status_line
from sessions_app.transcript.values import Action, Entry, Kind

MAX_ERROR_LINES = 20
LAST_LINES = 5
LINE_CHARS = 300

_ERROR = re.compile("error|fail|fatal|exception|panic|denied|not found|no such|cannot|refused|timed out|^e ")


class Sort(StrEnum):
    PROMPT = "prompt"
    REPLY = "reply"
    BRIEF = "brief"
    COMMAND = "command"
    PATH = "path"
    TOOL = "tool"
    ERROR = "error"
    EVENT = "event"
    PIN = "pin"
    LEDGER = "ledger"


_SPOKEN = {
    Kind.PROMPT: Sort.PROMPT,
    Kind.COMMAND: Sort.PROMPT,
    Kind.BRIEF: Sort.BRIEF,
    Kind.ERROR: Sort.ERROR,
}


def of(entry: Entry) -> Iterator[tuple[Sort, str]]:
    """At most two: what it says or does, then how it failed."""
    tool = entry.detail.tool
    if entry.kind == Kind.REPLY:
        yield Sort.REPLY, status_line.strip(entry.text)
    elif entry.kind in _SPOKEN:
        yield _SPOKEN[entry.kind], entry.text
    elif tool:
        if tool.action == Action.SHELL:
            yield Sort.COMMAND, entry.body
        elif tool.action in (Action.ASK, Action.PROPOSE):
            yield Sort.REPLY, entry.body
        elif tool.action in (Action.READ, Action.EDIT) and tool.paths:
            yield Sort.PATH, "\n".join(tool.paths)
        else:
            yield Sort.TOOL, "\n".join([entry.text, *(path for path in tool.paths if path not in entry.text)])
        if commands.exited_badly(entry) or any(commands.checks(entry).values()):
            yield Sort.ERROR, _error_lines(entry.output)


def _error_lines(output: str) -> str:
    lines = [line[:LINE_CHARS] for line in output.splitlines() if line.strip()]
    telling = [line for line in lines[:-LAST_LINES] if _ERROR.search(line.lower())]
    if len(telling) > MAX_ERROR_LINES:
        del telling[MAX_ERROR_LINES // 2 : -MAX_ERROR_LINES // 2]
    return "\n".join(telling + lines[-LAST_LINES:])
