"""What the model is shown of each message: all that a person said or was told, and little else."""

import re
from collections.abc import Iterable, Iterator
from uuid import UUID

from msgspec import Struct

from sessions_app.transcript import commands
from sessions_app.transcript.text import one_line
from sessions_app.transcript.values import TYPED, Action, Entry, Kind, Status, Tool

NARRATION_CHARS = 400
NOTICE_CHARS = 160
FAILURE_CHARS = 300
RESULT_CHARS = 100
REPORT_CHARS = 400
PROPOSAL_CHARS = 1500

LABELS = {
    Kind.PROMPT: "person",
    Kind.COMMAND: "person",
    Kind.REPLY: "agent",
    Kind.BRIEF: "brief to the agent",
    Kind.INTERRUPT: "interrupted",
    Kind.ERROR: "provider error",
}
_FORGED_LABEL = re.compile(r"^(?=\[#\d)", re.MULTILINE)


class Line(Struct, frozen=True):
    index: int
    message_id: UUID
    label: str
    text: str
    superseded: bool = False
    opens_turn: bool = False
    ends_turn: bool = False

    def __str__(self) -> str:
        # Only a real label stands at the margin.
        text = _FORGED_LABEL.sub(" ", self.text) if "[#" in self.text else self.text
        return f"[#{self.index} {self.label}{', superseded' if self.superseded else ''}] {text}\n"


def newest_first(entries: Iterable[Entry], cwd: str = "") -> Iterator[Line]:
    """Entries come newest first too, as only what follows a reply shows whether it ended its turn."""
    following = None
    for entry in entries:
        if entry.replayed:
            continue
        ends_turn = _ends_turn(entry, following)
        whole = ends_turn or not following or following.kind not in (Kind.TOOL, Kind.REPLY)
        text = _step(entry, entry.tool, cwd) if entry.tool else _prose(entry, whole)
        if text or entry.tool:
            label = one_line(entry.tool.name, 40) if entry.tool else LABELS.get(entry.kind, "harness")
            yield Line(entry.index, entry.id, label, text, entry.superseded, entry.kind in TYPED, ends_turn)
            following = following if entry.kind == Kind.NOTICE else entry


def _ends_turn(entry: Entry, following: Entry | None) -> bool:
    if tool := entry.tool:
        return tool.status == Status.RUNNING and tool.action in (Action.ASK, Action.PROPOSE)
    if entry.kind != Kind.REPLY:
        return entry.kind in (Kind.ERROR, Kind.INTERRUPT)
    if entry.detail.ends_turn is None:
        return not following or following.kind != Kind.TOOL
    return entry.detail.ends_turn


def _prose(entry: Entry, whole: bool) -> str:
    match entry.kind:
        case Kind.PROMPT | Kind.COMMAND | Kind.BRIEF:
            return entry.text.strip()
        case Kind.REPLY:
            return entry.text.strip() if whole else _ends(entry.text.strip(), NARRATION_CHARS)
        case Kind.ERROR:
            return one_line(entry.text, FAILURE_CHARS)
        case Kind.CONTINUATION:
            # It retells earlier messages, which matters only when the thread does not hold them.
            return one_line(entry.text, PROPOSAL_CHARS) if entry.index <= 2 else ""
        case _:
            return one_line(entry.text, NOTICE_CHARS)


def _step(entry: Entry, tool: Tool, cwd: str) -> str:
    subject = entry.text.replace(f"{cwd}/", "") if len(cwd) > 1 else entry.text
    if tool.action in (Action.ASK, Action.PROPOSE):
        subject = one_line(entry.body, PROPOSAL_CHARS) or subject
    outcome = _outcome(entry, tool)
    return f"{subject} => {outcome}" if outcome else subject


def _outcome(entry: Entry, tool: Tool) -> str:
    if tool.status == Status.RUNNING:
        return "no result"
    if tool.status == Status.REFUSED:
        return f"declined by the person: {_end(entry.output, FAILURE_CHARS)}"
    checks = commands.checks(entry) if tool.action == Action.SHELL else {}
    if tool.status == Status.FAILED or any(checks.values()):
        return f"FAILED: {_end(entry.output, FAILURE_CHARS)}"
    if checks:
        return _end(entry.output, RESULT_CHARS)
    if tool.action == Action.ASK:
        return _end(entry.output, PROPOSAL_CHARS)
    return one_line(entry.output, REPORT_CHARS) if tool.action == Action.SPAWN else ""


def _end(text: str, width: int) -> str:
    line = " ".join(text.rstrip()[-width * 4 :].split())
    return line if len(line) <= width else "…" + line[-width:]


def _ends(text: str, width: int) -> str:
    """Narration opens with what was found and closes with what comes next."""
    return text if len(text) <= width else f"{text[: width * 2 // 3]} … {text[-width // 3 :]}"
