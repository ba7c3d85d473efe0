"""Stores a fold's ledger. The caller holds the fold's lock."""

from django.utils import timezone

from sessions_app.models import Message
from summaries_app.ledger import chunks
from summaries_app.ledger.merge import Place, merge
from summaries_app.ledger.values import Coverage, CoveredRange
from summaries_app.models import Chunk, Fold, LedgerText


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
    ledger = merge(extracts, {row[0]: Place(*row[1:]) for row in rows}) if extracts else None

    ends = {chunk.last: chunk.last_message_id for chunk in stored}
    fold.coverage = Coverage(
        ranges=[CoveredRange(span.first, span.last, ends[span.last]) for span in _covered(stored)],
        models=sorted({chunk.model for chunk in stored if chunk.job == Chunk.Job.EXTRACT} - {""}),
        dropped_items=sum(extract.dropped for _, extract in extracts),
        written_at=fold.coverage.written_at if ledger == fold.ledger else timezone.now(),
    )
    fold.ledger = ledger
    fold.save(update_fields=["ledger", "ledger_draft", "coverage"])
    _index(fold)


def _covered(stored: list[Chunk]) -> list[chunks.Span]:
    """A huge message is covered once all of its parts are."""
    parts = [chunk for chunk in stored if chunk.job != Chunk.Job.RECONCILE]
    unfinished = {(chunk.first, chunk.last) for chunk in parts if chunk.state != Chunk.State.DONE}
    return chunks.joined(chunk.span for chunk in parts if (chunk.first, chunk.last) not in unfinished)


def _index(fold: Fold) -> None:
    wanted = {(item.message_id, item.text) for item in fold.ledger.items()} if fold.ledger else set()
    rows = LedgerText.objects.filter(thread_id=fold.thread_id)
    present = {
        (message_id, text): id for id, message_id, text in rows.values_list("id", "message_id", "text")
    }
    if gone := [id for key, id in present.items() if key not in wanted]:
        rows.filter(id__in=gone).delete()
    LedgerText.objects.bulk_create(
        LedgerText(session_id=fold.session_id, thread_id=fold.thread_id, message_id=message_id, text=text)
        for message_id, text in wanted - present.keys()
    )
