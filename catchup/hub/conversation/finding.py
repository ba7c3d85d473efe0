"""Find-in-session: a literal match, ignoring case, in everything that the session holds."""

from collections import Counter
from uuid import UUID

from django.db.models import Case, Q, Value, When
from msgspec import Struct

from sessions_app.models import Message, Thread

MAX_HITS = 1000


class Hit(Struct):
    id: UUID
    index: int
    part: str  # the folded part that holds the match, if the message's own text does not


class Elsewhere(Struct):
    label: str
    count: int
    url: str


class Found(Struct):
    hits: list[Hit]  # the latest ones, in reading order
    more: bool
    elsewhere: list[Elsewhere]  # the session's other threads


def find(thread: Thread, text: str) -> Found:
    in_text, in_thinking = Q(text__icontains=text), Q(thinking__icontains=text)
    matches = Message.objects.filter(
        in_text | in_thinking | Q(body__icontains=text) | Q(output__icontains=text)
    )
    part = Case(When(in_text, Value("")), When(in_thinking, Value("thinking")), default=Value("body"))
    own = list(
        matches.filter(thread=thread).order_by("-index").values_list("id", "index", part)[: MAX_HITS + 1]
    )

    others = {
        each.id: each
        for each in thread.session.threads.exclude(id=thread.id).only("session", "kind", "label")
    }
    counts = Counter(matches.filter(thread__in=others).values_list("thread", flat=True)[:MAX_HITS])
    page = thread.session.get_absolute_url()
    elsewhere = [
        Elsewhere(str(others[key]), count, f"{page}?thread={key}") for key, count in counts.most_common()
    ]
    return Found([Hit(*hit) for hit in reversed(own[:MAX_HITS])], len(own) > MAX_HITS, elsewhere)
