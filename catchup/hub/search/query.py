"""Finds passages, ranks them, and quotes the ones that are shown."""

from collections import Counter
from datetime import datetime
from math import log
from typing import NamedTuple
from uuid import UUID

from django.db.models import (
    BooleanField,
    Exists,
    ExpressionWrapper,
    F,
    Func,
    IntegerField,
    OuterRef,
    Q,
    QuerySet,
)
from django.db.models.functions import Coalesce
from msgspec import Struct

from sessions_app.models import Message, Passage, Person, Session
from sessions_app.models.passages import Lexemes, Lexical
from sessions_app.transcript import passages, words
from sessions_app.transcript.passages import Sort
from sessions_app.transcript.words import Term

# Matches are ranked this many at a time, newest first, so a common word costs no more than a rare one.
POOL = 100
# Reading this many of the newest passages is quicker than listing a common word's every match.
RECENT = 1000
WEIGHTS = {Sort.PIN: 2.5, Sort.PROMPT: 2, Sort.LEDGER: 1.5, Sort.REPLY: 1.5, Sort.EVENT: 1.5, Sort.ERROR: 1}


class Match(NamedTuple):
    session_id: UUID
    message_id: UUID | None
    at: datetime
    sort: Sort
    text: str
    size: int
    whole: bool  # it has the query's words whole, together and in order


class Hit(Struct, rename="camel"):
    session_id: UUID
    message_id: UUID | None
    title: str
    project: str
    kind: Sort
    at: datetime
    snippet: str
    highlights: list[tuple[int, int]]  # where the snippet matches, in code points

    @property
    def url(self) -> str:
        page = Session(id=self.session_id).get_absolute_url()
        return f"{page}?message={self.message_id}" if self.message_id else f"{page}?log=true"

    @property
    def parts(self) -> list[tuple[str, bool]]:
        edges = [0, *(edge for span in self.highlights for edge in span), len(self.snippet)]
        return [(self.snippet[edges[n] : edges[n + 1]], n % 2 == 1) for n in range(len(edges) - 1)]


class Results(NamedTuple):
    hits: list[Hit]
    has_more: bool


def search(
    person: Person,
    *,
    q: str,
    limit: int,
    offset: int = 0,
    project: str = "",
    agent: str = "",
    kind: str = "",
    session_id: UUID | None = None,
) -> Results:
    if not (terms := words.terms(q)):
        return Results([], False)
    sessions = Session.objects.visible_to(person).filter(**_given(project=project, agent=agent))
    # Coalesce keeps PostgreSQL from making this a join. Until it has analysed a new import, it would join
    # from the sessions' side and read the word index once for each.
    in_sight = Coalesce(Exists(sessions.filter(id=OuterRef("session_id"))), False)
    candidates = Passage.objects.filter(in_sight, **_given(sort=kind, session=session_id))
    pools = (offset + limit - 1) // POOL + 1
    newest = _newest(candidates, terms, pools * POOL + 1)
    ranked = [match for start in range(0, len(newest), POOL) for match in _rank(newest[start : start + POOL])]
    return Results(_quote(ranked[offset : offset + limit], terms), len(ranked) > offset + limit)


def _given(**filters: object) -> dict[str, object]:
    return {name: value for name, value in filters.items() if value}


def _newest(candidates: QuerySet[Passage], terms: list[Term], count: int) -> list[Match]:
    phrase = Term([word for term in terms for word in term.words], exact=True)
    rows = candidates.annotate(
        size=Func("words", function="octet_length", output_field=IntegerField()),
        whole=ExpressionWrapper(_holds(phrase), BooleanField()),
    ).values_list(*Match._fields)
    edge = Passage.objects.order_by("-at").values("at")[RECENT : RECENT + 1]
    found = list(rows.filter(*map(_holds, terms), at__gt=edge).order_by("-at", "id")[:count])
    if len(found) < count:
        # The index knows which words a passage has, but not their order.
        in_order = [_holds(term) for term in terms if len(term.words) > 1]
        rows = rows.alias(lexemes=Lexemes("words")).filter(*in_order, lexemes=Lexical(terms))
        # Ordered by a plain column, PostgreSQL might walk that column's index through the whole table.
        found = list(rows.order_by(Coalesce(F("at"), F("at")).desc(), "id")[:count])
    return [Match(*row) for row in found]


def _holds(term: Term) -> Q:
    return Q(words__contains=term.needle)


def _rank(pool: list[Match]) -> list[Match]:
    def score(place: int) -> float:
        match = pool[place]
        return WEIGHTS.get(match.sort, 0) + 3 * match.whole - log(match.size + 100) / 3 - place / POOL

    # Each further hit in a session counts for less, so that one session does not fill the first page.
    taken: Counter[UUID] = Counter()
    scores = {}
    for place in sorted(range(len(pool)), key=score, reverse=True):
        taken[pool[place].session_id] += 1
        scores[place] = score(place) - log(taken[pool[place].session_id])
    return [pool[place] for place in sorted(scores, key=scores.__getitem__, reverse=True)]


def _quote(matches: list[Match], terms: list[Term]) -> list[Hit]:
    if not matches:
        return []
    messages = Message.objects.filter(id__any=[each.message_id for each in matches if not each.text])
    entries = {entry.id: entry for entry in messages.entries(without=("thinking",))}
    sessions = Session.objects.filter(id__any=list({each.session_id for each in matches}))
    names = {id: rest for id, *rest in sessions.values_list("id", "title", "project")}
    hits = []
    for match in matches:
        entry = entries.get(match.message_id) if match.message_id and not match.text else None
        text = dict(passages.of(entry)).get(match.sort, "") if entry else match.text
        title, project = names[match.session_id]
        hits.append(
            Hit(
                match.session_id,
                match.message_id,
                title,
                project,
                match.sort,
                match.at,
                *words.snippet(text, terms),
            )
        )
    return hits
