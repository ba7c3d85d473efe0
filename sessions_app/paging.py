"""A page of a thread's messages, found by position so that its cost does not grow with the thread."""

from typing import NamedTuple
from uuid import UUID

from django.db.models import Q
from django.http import Http404

from sessions_app.models import Message, Thread
from sessions_app.transcript.values import Entry


class Page(NamedTuple):
    entries: list[Entry]  # in reading order
    has_older: bool
    has_newer: bool


def index_of(thread: Thread, message: UUID | int) -> int:
    if isinstance(message, int):
        return message
    try:
        return Message.objects.values_list("index", flat=True).get(id=message, thread_id=thread.id)
    except Message.DoesNotExist:
        raise Http404("This thread has no such message.") from None


def page(
    thread: Thread,
    *,
    before: int | None = None,
    after: int | None = None,
    around: int | None = None,
    limit: int = 50,
    where: Q | None = None,
    without: tuple[str, ...] = (),
) -> Page:
    """The newest messages, unless a position is given."""
    messages = Message.objects.filter(where or Q(), thread_id=thread.id)

    def older(than: int, count: int) -> tuple[list[Entry], bool]:
        found = messages.filter(index__lt=than).order_by("-index")[: count + 1].entries(without=without)
        return found[:count][::-1], len(found) > count

    def newer(than: int, count: int) -> tuple[list[Entry], bool]:
        found = messages.filter(index__gt=than).order_by("index")[: count + 1].entries(without=without)
        return found[:count], len(found) > count

    if around is not None:
        tail, has_newer = newer(around - 1, limit - min(limit // 2, around - 1))
        head, has_older = older(around, limit - len(tail))
        return Page(head + tail, has_older, has_newer)
    if after is not None:
        entries, has_newer = newer(after, limit)
        return Page(entries, after > 0, has_newer)
    end = thread.message_count + 1 if before is None else before
    return Page(*older(end, limit), end <= thread.message_count)
