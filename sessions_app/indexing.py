"""Writes the search index, in the same transaction as whatever it covers."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sessions_app import bulk
from sessions_app.ingest.changes import SessionChange
from sessions_app.models import Passage
from sessions_app.transcript import passages, words
from sessions_app.transcript.ids import derive
from sessions_app.transcript.passages import Sort

FIELDS = ("id", "session_id", "message_id", "at", "sort", "words", "text")


class Note(NamedTuple):
    """Text that is not a message's own."""

    id: UUID
    session_id: UUID
    message_id: UUID | None
    at: datetime
    sort: Sort
    text: str


def follow(changes: list[SessionChange]) -> None:
    rows, stale = [], []
    for change in changes:
        session_id = change.session.id
        for each in change.threads:
            for entry in each.entries:
                if entry.index < each.first_new:
                    stale += [entry.id, derive(entry.id, Sort.ERROR)]
                for second, (sort, text) in enumerate(passages.of(entry)):
                    if found := words.indexed(text):
                        id = derive(entry.id, Sort.ERROR) if second else entry.id
                        rows.append((id, session_id, entry.id, entry.at, sort, found, ""))
    remove(stale)
    bulk.copy(Passage, FIELDS, rows)


def add(notes: Iterable[Note]) -> None:
    rows = [(*note[:-1], found, note.text) for note in notes if (found := words.indexed(note.text))]
    bulk.copy(Passage, FIELDS, rows)


def remove(ids: list[UUID]) -> None:
    if ids:
        Passage.objects.filter(id__any=ids).delete()
