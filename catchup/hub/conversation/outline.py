"""The rail as an outline: in sections that load apart, with its routine stretches folded."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby

from catchup.hub.conversation import tips
from catchup.hub.conversation.rows import within
from sessions_app import rail
from sessions_app.models import Thread
from sessions_app.transcript.rail import ASKED, NodeKind, RailNode
from sessions_app.transcript.text import unmarked
from sessions_app.transcript.values import Kind

# Messages to a section. A live session redraws only the sections in view.
SECTION = 500


@dataclass(slots=True)
class Line:
    node: RailNode
    folder: str

    @property
    def shape(self) -> str:
        if self.node.kind != NodeKind.TURN:
            return self.node.kind
        if self.node.message_kind in ASKED:
            return "prompt"
        return {Kind.TOOL: "tools", Kind.CONTINUATION: "continuation"}.get(self.node.message_kind, "reply")

    @property
    def verdict(self) -> str:
        if self.node.failed or self.node.failed_tools:
            return "failed"
        return "missed" if self.node.missed_cache else ""

    @property
    def label(self) -> str:
        if self.node.message_kind == Kind.REPLY:
            return unmarked(self.node.label) or "Reply"
        if self.node.message_kind == Kind.TOOL:
            return within(self.folder, self.node.label) or "Thinking"
        return self.node.label or "No text"

    @property
    def tip(self) -> str:
        return tips.of_node(self.node)


@dataclass(slots=True)
class Run:
    """Neighbouring lines. With a `fold` they show as one row that opens."""

    fold: str
    lines: list[Line]

    @property
    def tools(self) -> Counter[str]:
        return Counter(name for line in self.lines for name in line.node.tools)

    @property
    def calls(self) -> int:
        return self.tools.total()

    @property
    def tool_names(self) -> str:
        return ", ".join(name for name, _ in self.tools.most_common())

    @property
    def failures(self) -> int:
        return sum(line.node.failed_tools + line.node.failed for line in self.lines)

    @property
    def verdict(self) -> str:
        return "failed" if self.failures else max(line.verdict for line in self.lines)

    @property
    def tip(self) -> str:
        return tips.of_run([line.node for line in self.lines], self.tools)


def section(thread: Thread, number: int) -> list[Run]:
    nodes = rail.between(thread, number * SECTION + 1, (number + 1) * SECTION)
    # A thread with one model has no use for an epoch: the header's chip names it.
    switched = len({tally.model for tally in thread.tallies} - {""}) > 1
    lines = [Line(node, thread.session.cwd) for node in nodes if switched or node.kind != NodeKind.EPOCH]
    runs = [Run(fold, list(members)) for fold, members in groupby(lines, _fold)]
    for run in runs:
        if run.fold == "tools" and len(run.lines) == 1:
            run.fold = ""
    return runs


def _fold(line: Line) -> str:
    if line.node.replayed:
        return "replayed"
    return "tools" if line.shape == "tools" and not line.node.switches_model else ""
