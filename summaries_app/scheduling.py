"""Decides what a fold does next. It may be asked at any time, and any number of times."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from sessions_app import live
from sessions_app.models import Message, Session
from summaries_app import ledgers, queue, reading
from summaries_app.backends.base import Choice
from summaries_app.configuration import resolver
from summaries_app.ledger import chunks, reconcile
from summaries_app.ledger.chunks import Span
from summaries_app.models import Chunk, Fold

MAX_ATTEMPTS = 4
# So many chunks cannot each be at fault: the model is.
MAX_FAILURES_IN_A_ROW = 8

State, Job = Chunk.State, Chunk.Job


@contextmanager
def locked(thread_id: UUID) -> Iterator[Fold | None]:
    """None once the session has been purged."""
    with transaction.atomic():
        folds = Fold.objects.select_for_update(of=["self"]).select_related("session__owner")
        yield folds.defer("ledger").filter(pk=thread_id).first()


def choice_for(session: Session, model: str = "", effort: str = "") -> Choice:
    return resolver.resolve(
        owner=session.owner, agent=session.agent, cwd=session.cwd, model=model, effort=effort
    )


def announce(fold: Fold) -> None:
    live.announce(live.Topic.SUMMARY, [fold.session])


def advance(fold: Fold) -> None:
    """Keep as many of a locked fold's chunks in flight as the settings allow, newest first."""
    viewer = None if fold.error else fold.viewers.latest_opening()
    try:
        choice = choice_for(fold.session, *viewer.override) if viewer else None
    except resolver.NoModel:
        choice = None
    except resolver.UnusableSetting as error:
        return halt(fold, str(error))
    if not choice:
        return queue.revoke(fold)

    _follow(fold, choice)
    _recover(fold)
    if fold.error:
        return
    drafted = list(fold.drafted().defer("extract"))
    room = choice.concurrency - sum(chunk.state in (State.QUEUED, State.RUNNING) for chunk in drafted)
    for _ in range(room):
        if not (chunk := _next(fold, drafted, choice.chunk_chars)):
            break
        queue.enqueue(chunk)
        announce(fold)
    if all(chunk.state == State.DONE for chunk in drafted):
        _reconcile(fold, drafted)


def halt(fold: Fold, error: str) -> None:
    fold.error = error
    fold.save(update_fields=["error"])
    queue.revoke(fold)
    announce(fold)


def fail(fold: Fold, chunk: Chunk, error: str, delay: float = 0) -> None:
    """Count a failed attempt, then try again or leave a gap."""
    chunk.attempts, chunk.error = chunk.attempts + 1, error
    if chunk.job == Job.EXTRACT and chunk.attempts < MAX_ATTEMPTS:
        return queue.enqueue(chunk, delay)
    # The ledger is sound without its reconciling call.
    chunk.state = State.FAILED if chunk.job == Job.EXTRACT else State.DONE
    chunk.save()
    fold.failures_in_a_row += chunk.job == Job.EXTRACT
    fold.save(update_fields=["failures_in_a_row"])
    if fold.failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
        halt(fold, error)
    announce(fold)


def create(fold: Fold, spans: list[Span], **fields: object) -> list[Chunk]:
    ends = {index for span in spans for index in (span.first, span.last)}
    ids = dict(Message.objects.filter(thread_id=fold.thread_id, index__in=ends).values_list("index", "id"))
    return Chunk.objects.bulk_create(
        Chunk(
            fold=fold,
            draft=fold.draft,
            first_message_id=ids[span.first],
            last_message_id=ids[span.last],
            **span._asdict(),
            **fields,
        )
        for span in spans
    )


def _follow(fold: Fold, choice: Choice) -> None:
    end = reading.settled_end(fold.thread_id)
    if end <= fold.target:
        return
    # Past the end there may be a question that awaits the person, which ends the turn too.
    if chunks.is_due(reading.newest_first(fold, fold.target + 1, end + reading.TAIL), choice.chunk_chars):
        fold.target = end
        fold.save(update_fields=["target"])


def _recover(fold: Fold) -> None:
    for chunk in fold.chunks.filter(state__in=[State.QUEUED, State.RUNNING], overdue_at__lt=timezone.now()):
        if chunk.state == State.QUEUED:
            queue.enqueue(chunk)
        else:
            fail(fold, chunk, "A worker stopped in the middle of the call.")


def _next(fold: Fold, drafted: list[Chunk], size: int) -> Chunk | None:
    """The newest chunk still to do. It is cut only now, so that an opening never reads the whole thread."""
    waiting = [chunk for chunk in drafted if chunk.state == State.WAITING]
    best = max(waiting, key=lambda chunk: (chunk.job == Job.EXTRACT, chunk.last, chunk.start), default=None)
    holes = chunks.holes((chunk.span for chunk in drafted if chunk.job != Job.RECONCILE), fold.target)
    if not holes or (best and best.last > holes[-1].last):
        return best
    hole = holes[-1]
    if spans := chunks.newest(reading.newest_first(fold, hole.first, hole.last), hole, size):
        drafted += create(fold, spans)
    else:
        drafted += create(fold, [hole], job=Job.NOTHING, state=State.DONE)
        ledgers.refresh(fold)
        announce(fold)
    return _next(fold, drafted, size)


def _reconcile(fold: Fold, drafted: list[Chunk]) -> None:
    asked = max((chunk.last for chunk in drafted if chunk.job == Job.RECONCILE), default=0)
    if asked < fold.target and reconciling_question(fold, asked):
        [chunk] = create(fold, [Span(asked + 1, fold.target)], job=Job.RECONCILE)
        queue.enqueue(chunk)


def reconciling_question(fold: Fold, asked_through: int) -> reconcile.Question | None:
    newest = fold.drafted().filter(job=Job.EXTRACT).order_by("-first").values_list("first", flat=True).first()
    if not (newest and fold.ledger):
        return None
    return reconcile.question(fold.ledger, newest_chunk_from=newest, asked_through=asked_through)
