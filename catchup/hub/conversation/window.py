"""The stretch of a thread that the page holds, and what has changed in it."""

from dataclasses import dataclass

from django.db.models import Q

from catchup.hub.conversation import rows
from catchup.hub.conversation.query import Query
from catchup.hub.conversation.rows import Row
from sessions_app.models import Thread
from sessions_app.transcript.values import Entry, Kind

PAGE = 60
# More than a browser ever holds.
MAX_WINDOW = 1000


@dataclass(slots=True)
class Window:
    rows: list[Row]
    # The indexes that it covers. Hidden tool steps count as covered.
    first: int
    last: int


def read(thread: Thread, query: Query) -> Window:
    """The page before, after or around an index. With none of them, the newest."""
    shown = _shown(query) | Q(index=query.around or 0)
    if query.around is not None:
        older, first = _before(thread, shown, query.around, PAGE // 2)
        newer, last = _after(thread, shown, query.around - 1, PAGE // 2)
        return Window(rows.of(thread, older + newer), first, last)
    if query.after is not None:
        entries, last = _after(thread, shown, query.after, PAGE)
        return Window(rows.of(thread, entries), query.after + 1, last)
    end = thread.message_count + 1 if query.before is None else query.before
    entries, first = _before(thread, shown, end, PAGE)
    return Window(rows.of(thread, entries), first, end - 1)


def changes(thread: Thread, query: Query) -> Window:
    """What changed in the browser's window since its revision, and if asked a page of what follows it."""
    entries: list[Entry] = []
    last = query.last
    if thread.revision > query.revision:
        held = thread.messages.filter(_shown(query), index__range=(query.first, query.last))
        entries += (
            held.filter(revision__gt=query.revision)
            .order_by("index")[:MAX_WINDOW]
            .entries(without=rows.FOLDED)
        )
    if query.extend and last < thread.message_count:
        added, last = _after(thread, _shown(query), last, PAGE)
        entries += added
    return Window(rows.of(thread, entries), query.first, last)


def _shown(query: Query) -> Q:
    return ~Q(kind=Kind.TOOL) | Q(action__in=rows.SPOKEN) if query.tools == "hidden" else Q(index__gt=0)


def _before(thread: Thread, shown: Q, index: int, size: int) -> tuple[list[Entry], int]:
    found = (
        thread.messages.filter(shown, index__lt=index).order_by("-index")[:size].entries(without=rows.FOLDED)
    )
    return found[::-1], found[-1].index if len(found) == size else 1


def _after(thread: Thread, shown: Q, index: int, size: int) -> tuple[list[Entry], int]:
    later = thread.messages.filter(shown, index__range=(index + 1, thread.message_count))
    found = later.order_by("index")[:size].entries(without=rows.FOLDED)
    return found, found[-1].index if len(found) == size else thread.message_count
