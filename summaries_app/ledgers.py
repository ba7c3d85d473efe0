"""Stores a fold's ledger. The caller holds the fold's lock."""

from uuid import UUID

from django.db.models import Exists, OuterRef
from django.utils import timezone

from sessions_app import indexing
from sessions_app.models import Message, Passage
from sessions_app.transcript.ids import derive
from sessions_app.transcript.passages import Sort
from summaries_app.ledger import chunks
from summaries_app.ledger.merge import Place, merge
from summaries_app.ledger.values import Coverage, CoveredRange
from summaries_app.models import Chunk, Fold


def refresh(fold: Fold) -> None:
    """Merge the finished extracts, and save the ledger with the ranges that it covers."""
    drafted = list(fold.drafted())
    if fold.is_rewriting and not chunks.holes(_covered(drafted), fold.target):
        fold.ledger_draft = fold.draft
        fold.chunks.exclude(draft=fold.draft).delete()
    stored = list(fold.chunks.filter(draft=fold.ledger_draft)) if fold.is_rewriting else drafted
    extracts = [(chunk.span, chunk.extract) for chunk in stored if chunk.extract is not None]

    named = {statement.message_id for _, extract in extracts for statement in extract.statements}
    named |= {closing.by for _, extract in extracts for closing in extract.closings}
    rows = Message.objects.filter(id__in=named, replayed=False).values_list("id", "index", "at", "superseded")
    places = {row[0]: Place(*row[1:]) for row in rows}
    ledger = merge(extracts, places) if extracts else None

    ends = {chunk.last: chunk.last_message_id for chunk in stored}
    fold.coverage = Coverage(
        ranges=[CoveredRange(span.first, span.last, ends[span.last]) for span in _covered(stored)],
        models=sorted({chunk.model for chunk in stored if chunk.job == Chunk.Job.EXTRACT} - {""}),
        dropped_items=sum(extract.dropped for _, extract in extracts),
        written_at=fold.coverage.written_at if ledger == fold.ledger else timezone.now(),
    )
    fold.ledger = ledger
    fold.save(update_fields=["ledger", "ledger_draft", "coverage"])
    _index(fold, places)


def _covered(stored: list[Chunk]) -> list[chunks.Span]:
    """A huge message is covered once all of its parts are."""
    parts = [chunk for chunk in stored if chunk.job != Chunk.Job.RECONCILE]
    unfinished = {(chunk.first, chunk.last) for chunk in parts if chunk.state != Chunk.State.DONE}
    return chunks.joined(chunk.span for chunk in parts if (chunk.first, chunk.last) not in unfinished)


def _index(fold: Fold, places: dict[UUID, Place]) -> None:
    notes = [
        indexing.Note(
            derive(item.message_id, item.text), fold.session_id, item.message_id, at, Sort.LEDGER, item.text
        )
        for item in (fold.ledger.items() if fold.ledger else ())
        if (at := places[item.message_id].at)
    ]
    wanted = {note.id: note for note in notes}
    in_thread = Exists(Message.objects.filter(id=OuterRef("message_id"), thread=fold.thread_id))
    rows = Passage.objects.filter(in_thread, session=fold.session_id, sort=Sort.LEDGER)
    present = set(rows.values_list("id", flat=True))
    indexing.remove(list(present - wanted.keys()))
    indexing.add(note for id, note in wanted.items() if id not in present)
