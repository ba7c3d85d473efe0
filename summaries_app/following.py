"""Keeps folds in step with the messages under them."""

from uuid import UUID

from django.db.models import Exists, OuterRef

from sessions_app.ingest.changes import SessionChange
from sessions_app.models import Message
from summaries_app import ledgers, queue, reading, scheduling
from summaries_app.models import Chunk, Fold, Viewer


def follow(changes: list[SessionChange]) -> None:
    """Called in each upload's transaction, so that a fold with a viewer takes in the new messages."""
    rewritten = {each.thread.id: each.rewritten for change in changes for each in change.threads}
    watched = Exists(Viewer.objects.watching().filter(fold=OuterRef("pk")))
    folds = dict(Fold.objects.filter(pk__in=rewritten).order_by("pk").values_list("pk", watched))
    for thread_id in filter(rewritten.get, folds):
        with scheduling.locked(thread_id) as fold:
            if fold:
                ledgers.refresh(fold)
                scheduling.announce(fold)
    if awake := [thread_id for thread_id, is_watched in folds.items() if is_watched]:
        queue.wake(awake)


def renumber(session_ids: list[UUID]) -> None:
    """Called once a rebuild has recreated these sessions' messages, which a better reader may number anew."""
    for thread_id in Fold.objects.filter(session__in=session_ids).order_by("pk").values_list("pk", flat=True):
        with scheduling.locked(thread_id) as fold:
            if fold:
                _renumber(fold)


def _renumber(fold: Fold) -> None:
    stored = list(fold.chunks.defer("extract"))
    ends = {id for chunk in stored for id in (chunk.first_message_id, chunk.last_message_id)}
    indexes = dict(Message.objects.filter(thread_id=fold.thread_id, id__in=ends).values_list("id", "index"))
    end = reading.settled_end(fold.thread_id)
    for chunk in stored:
        # Where the reader no longer finds an end, the old number is the best there is.
        chunk.last = indexes.get(chunk.last_message_id, min(chunk.last, end))
        chunk.first = min(indexes.get(chunk.first_message_id, chunk.first), chunk.last)
    Chunk.objects.bulk_update(stored, ["first", "last"], batch_size=500)
    fold.target = max((chunk.last for chunk in stored), default=0)
    fold.save(update_fields=["target"])
    ledgers.refresh(fold)
