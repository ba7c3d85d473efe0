"""Messages as the conversation first shows them, with everything bulky still folded away."""

import re
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Case, Expression, Q, TextField, Value, When
from django.db.models.functions import Left, Length, Replace, Right
from django.utils.safestring import SafeString

from catchup.hub.conversation import markdown
from sessions_app import rail
from sessions_app.models import Message, Thread
from sessions_app.transcript import status_line
from sessions_app.transcript.text import one_line
from sessions_app.transcript.values import Action, Entry, Kind, Status

FOLDED = ("body", "output", "thinking")
# Tool steps that address the person, and so read as part of the conversation.
SPOKEN = (Action.ASK, Action.PROPOSE)
PREVIEW_CHARS = markdown.MAX_CACHED_CHARS
FAILURE_CHARS = 600
FAILURE_LINES = 3
LINE_WIDTH = 200
MAX_IMAGES = 100


@dataclass(slots=True)
class Row:
    entry: Entry
    folder: str  # the session's own, which paths are shown relative to
    said: str = ""  # a question put to the person, or a plan to approve
    outcome: str = ""  # the answer to that, or the end of a failure's output
    has_thinking: bool = False
    added: int = 0
    removed: int = 0
    subagents: list[Thread] = field(default_factory=list)

    @property
    def preview(self) -> str:
        return self.said or text_of(self.entry)[:PREVIEW_CHARS]

    @property
    def prose(self) -> SafeString:
        return markdown.render(self.preview)

    @property
    def is_cut(self) -> bool:
        return len(self.entry.text) > PREVIEW_CHARS

    @property
    def line(self) -> str:
        return within(self.folder, one_line(self.entry.text, LINE_WIDTH))

    @property
    def images(self) -> range:
        return range(min(sum(count for _, count in self.entry.detail.images), MAX_IMAGES))


def within(folder: str, line: str) -> str:
    """A line with its paths relative to the session's folder, and no `cd` to it."""
    if not folder:
        return line
    return re.sub(rf"(?<![^\s\"'])(?:cd {re.escape(folder)} && |{re.escape(folder)}/(?=\w|\.))", "", line)


def text_of(entry: Entry) -> str:
    return status_line.strip(entry.text) if entry.kind == Kind.REPLY else entry.text


def of(thread: Thread, entries: list[Entry]) -> list[Row]:
    rows = {entry.id: Row(entry, thread.session.cwd) for entry in entries}
    _add_glimpses(rows)
    for call, children in rail.subagents(thread, entries).items():
        rows[call].subagents = children
    return list(rows.values())


def _add_glimpses(rows: dict[UUID, Row]) -> None:
    """The database cuts these from the folded columns, which can hold megabytes."""
    failed = [key for key, row in rows.items() if row.entry.tool and row.entry.tool.status == Status.FAILED]
    spoken = Q(action__in=SPOKEN)
    glimpses = Message.objects.filter(id__in=rows).values_list(
        "id",
        Case(When(spoken, Left("body", PREVIEW_CHARS)), default=Value(""), output_field=TextField()),
        Case(
            When(id__in=failed, then=Right("output", FAILURE_CHARS)),
            When(spoken, Left("output", FAILURE_CHARS)),
            default=Value(""),
            output_field=TextField(),
        ),
        Left("thinking", 1),
        _diff_lines("+"),
        _diff_lines("-"),
    )
    for key, said, outcome, thinking, added, removed in glimpses:
        row = rows[key]
        row.said, row.has_thinking, row.added, row.removed = said, bool(thinking), added, removed
        row.outcome = _last_lines(outcome) if key in failed else outcome


def _diff_lines(sign: str) -> Expression:
    count = Length("body") - Length(
        Replace("body", Value(f"\n{sign}"), Value("\n"), output_field=TextField())
    )
    return Case(When(action=Action.EDIT, then=count), default=0)


def _last_lines(output: str) -> str:
    return "\n".join([line for line in output.split("\n") if line.strip()][-FAILURE_LINES:])
