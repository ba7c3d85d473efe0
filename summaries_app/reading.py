"""Reads a thread's messages for the fold, newest first and no more of them than it needs."""

from collections.abc import Iterator
from uuid import UUID

from django.db.models import Case, TextField, Value, When
from django.db.models.functions import Left, Right

from sessions_app.models import Message
from sessions_app.models.messages import MessageQuerySet
from sessions_app.transcript.values import Action, Entry, Kind
from summaries_app.ledger import chunks, lines
from summaries_app.ledger.chunks import Span
from summaries_app.ledger.lines import Line
from summaries_app.models import Fold

PAGE = 200
# More steps than an agent runs at once.
TAIL = 32
# File bodies and whole outputs never reach the model, so they never leave the database.
EXCERPT_CHARS = 4000
_BODY = Case(
    When(action__in=[Action.SHELL, Action.ASK, Action.PROPOSE], then=Left("body", EXCERPT_CHARS)),
    default=Value(""),
    output_field=TextField(),
)
_OUTPUT = Case(
    When(action=Action.SPAWN, then=Left("output", EXCERPT_CHARS)),
    default=Right("output", EXCERPT_CHARS),
    output_field=TextField(),
)


def own_messages(thread_id: UUID) -> MessageQuerySet:
    """Replayed history is folded where it came from."""
    return Message.objects.filter(thread_id=thread_id, replayed=False).order_by("-index")


def settled_end(thread_id: UUID) -> int:
    tail = own_messages(thread_id).values_list("index", "kind", Left("text", 1), "detail")[:TAIL]
    return chunks.settled_end(
        [Entry("", Kind(kind), text, detail=detail, index=index) for index, kind, text, detail in tail]
    )


def newest_first(fold: Fold, first: int, last: int) -> Iterator[Line]:
    return lines.newest_first(_entries(fold.thread_id, first, last), fold.session.cwd)


def lines_of(fold: Fold, span: Span) -> list[Line]:
    return chunks.within(span, list(newest_first(fold, span.first, span.last))[::-1])


def prompt_before(thread_id: UUID, index: int) -> str:
    asked = own_messages(thread_id).filter(
        index__range=(index - 5 * PAGE, index - 1), kind__in=[Kind.PROMPT, Kind.BRIEF], superseded=False
    )
    return asked.values_list(Left("text", EXCERPT_CHARS), flat=True).first() or ""


def _entries(thread_id: UUID, first: int, last: int) -> Iterator[Entry]:
    while first <= last:
        page = own_messages(thread_id).filter(index__range=(first, last))[:PAGE]
        rows = list(page.values_list("id", "index", "kind", "text", _BODY, _OUTPUT, "superseded", "detail"))
        for id, index, kind, text, body, output, superseded, detail in rows:
            yield Entry(
                "",
                Kind(kind),
                text,
                body=body,
                output=output,
                detail=detail,
                id=id,
                index=index,
                superseded=superseded,
            )
        last = rows[-1][1] - 1 if len(rows) == PAGE else 0
