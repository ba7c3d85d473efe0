"""Merges extracts into a ledger. The order in which they finished makes no difference."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from summaries_app.ledger import matching
from summaries_app.ledger.chunks import Span
from summaries_app.ledger.values import (
    Extract,
    Ledger,
    LedgerItem,
    Section,
    Statement,
    TimelineEntry,
    TimelineKind,
)


class Place(NamedTuple):
    """Where a message stands now."""

    position: int
    at: datetime | None
    superseded: bool


class _Placed(NamedTuple):
    statement: Statement
    place: Place
    chunk: int


def merge(extracts: Iterable[tuple[Span, Extract]], places: Mapping[UUID, Place]) -> Ledger:
    """A message with no place, such as one found to be another session's history, supports nothing."""
    ordered = [extract for _, extract in sorted(extracts, key=lambda pair: pair[0])]
    placed = [
        _Placed(statement, places[statement.message_id], number)
        for number, extract in enumerate(ordered)
        for statement in dict.fromkeys(extract.statements)
        if statement.message_id in places
    ]
    placed.sort(key=lambda each: each.place.position)
    standing = [each for each in placed if not each.place.superseded]
    sections = {name: [each for each in standing if each.statement.section == name] for name in Section}

    closed = {
        (closing.message_id, closing.text)
        for extract in ordered
        for closing in extract.closings
        if closing.by in places and not places[closing.by].superseded
    }
    results = matching.Results(
        (place.position, said)
        for said, place, _ in standing
        if said.section == Section.DONE or said.kind == TimelineKind.MILESTONE
    )

    def still_open(each: _Placed) -> bool:
        item, place, _ = each
        return (item.message_id, item.text) not in closed and not results.settle(place.position, item)

    tail = max((number for number, extract in enumerate(ordered) if extract.is_tail), default=None)
    latest_plan = max((each.chunk for each in sections[Section.PLAN]), default=None)
    return Ledger(
        goal=_last(sections[Section.GOAL]),
        now=_last([each for each in sections[Section.NOW] if each.chunk == tail]),
        plan=_items(
            each for each in sections[Section.PLAN] if each.chunk == latest_plan and still_open(each)
        ),
        done=_items(sections[Section.DONE]),
        blockers=_items(filter(still_open, sections[Section.BLOCKERS])),
        decisions=_items(sections[Section.DECISIONS]),
        timeline=[_entry(each) for each in placed if each.statement.section == Section.TIMELINE],
    )


def _last(placed: list[_Placed]) -> LedgerItem | None:
    return _items(placed[-1:])[0] if placed else None


def _items(placed: Iterable[_Placed]) -> list[LedgerItem]:
    """What is said twice stands once, at its latest message."""
    items: dict[str, LedgerItem] = {}
    for said, place, _ in placed:
        items.pop(said.text.casefold(), None)
        items[said.text.casefold()] = LedgerItem(
            text=said.text,
            quote=said.quote,
            message_id=said.message_id,
            index=place.position,
            vouches_for=said.vouches_for,
        )
    return list(items.values())


def _entry(placed: _Placed) -> TimelineEntry:
    said, place, _ = placed
    return TimelineEntry(
        text=said.text,
        quote=said.quote,
        message_id=said.message_id,
        index=place.position,
        vouches_for=said.vouches_for,
        kind=said.kind,
        at=place.at,
        superseded=place.superseded,
    )
