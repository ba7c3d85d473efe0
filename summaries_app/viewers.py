"""Leases. A fold runs only while somebody holds one."""

from datetime import timedelta

from django.utils import timezone

from sessions_app.models import Person, Session, Thread
from summaries_app import ledgers, queue, reading, scheduling
from summaries_app.models import Chunk, Fold, Viewer

LEASE = timedelta(seconds=15)
RELOAD_GRACE = timedelta(seconds=2)


def open_or_renew(*, person: Person, thread: Thread, key: str, model: str = "", effort: str = "") -> None:
    expires_at = timezone.now() + LEASE
    mine = Viewer.objects.watching().filter(fold_id=thread.id, person=person, key=key)
    if mine.update(expires_at=expires_at):
        return
    Fold.objects.bulk_create([Fold(thread_id=thread.id, session=thread.session)], ignore_conflicts=True)
    with scheduling.locked(thread.id) as fold:
        if fold:
            lease = {"opened_at": timezone.now(), "expires_at": expires_at, "leaving": False}
            fold.viewers.update_or_create(
                person=person, key=key, defaults={**lease, "model": model, "effort": effort}
            )
            _start(fold)


def leave(*, person: Person, session: Session, key: str, reloading: bool = False) -> None:
    mine = Viewer.objects.filter(fold__session=session, person=person, key=key)
    for thread_id in list(mine.values_list("fold_id", flat=True)):
        with scheduling.locked(thread_id) as fold:
            lease = mine.filter(fold_id=thread_id)
            if reloading:
                lease.watching().update(leaving=True, expires_at=timezone.now() + RELOAD_GRACE)
            else:
                lease.delete()
            if fold:
                scheduling.advance(fold)
                scheduling.announce(fold)


def write_again(*, thread: Thread) -> None:
    """Start a new draft, which is written while someone watches. The old ledger stays until it is whole."""
    with scheduling.locked(thread.id) as fold:
        if not fold:
            return
        queue.revoke(fold)
        fold.draft += 1
        if not fold.ledger:
            fold.ledger_draft = fold.draft
        fold.chunks.exclude(draft=fold.ledger_draft).delete()
        # Kept, so that a huge message with only some parts done does not come to look covered.
        fold.chunks.exclude(state=Chunk.State.DONE).update(state=Chunk.State.FAILED)
        fold.save(update_fields=["draft", "ledger_draft"])
        ledgers.refresh(fold)
        _start(fold)


def sweep() -> None:
    """End lapsed leases, and recover lost messages and dead workers' chunks. When idle, one query."""
    running = Chunk.objects.filter(state=Chunk.State.RUNNING).values_list("fold_id", flat=True)
    for thread_id in Viewer.objects.values_list("fold_id", flat=True).union(running):
        with scheduling.locked(thread_id) as fold:
            if fold:
                if fold.viewers.filter(expires_at__lte=timezone.now()).delete()[0]:
                    scheduling.announce(fold)
                scheduling.advance(fold)


def _start(fold: Fold) -> None:
    """An opening takes in everything so far, and gives what failed a fresh start."""
    fold.target = max(fold.target, reading.settled_end(fold.thread_id))
    fold.error, fold.failures_in_a_row = "", 0
    fold.save(update_fields=["target", "error", "failures_in_a_row"])
    fold.drafted().filter(state=Chunk.State.FAILED).update(state=Chunk.State.WAITING, attempts=0, error="")
    scheduling.advance(fold)
    scheduling.announce(fold)
