"""A worker's job: claim a chunk, call the model with no transaction open, then commit briefly."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from uuid import uuid4

from django.db import connection
from django.db.models import Exists, Q, QuerySet
from django.utils import timezone

from summaries_app import ledgers, queue, reading, scheduling, spend
from summaries_app.backends.base import ContextTooSmall, CutOff, ModelError, Prompt
from summaries_app.configuration import resolver
from summaries_app.ledger import anchors, chunks, prompt
from summaries_app.ledger.values import Extract
from summaries_app.models import Chunk, Fold, Spend, Viewer

HEARTBEAT_SECONDS = 1
# A worker that has been silent for this long has died.
CLAIM = timedelta(seconds=8)
FIRST_RETRY_SECONDS = 0.25
LONGEST_RETRY_SECONDS = 300

State = Chunk.State
logger = logging.getLogger(__name__)


def fold_chunk(chunk_id: int) -> None:
    if not (claimed := _claim(chunk_id)):
        return
    chunk, viewer = claimed
    outcome: Callable[[Fold, Chunk], None]
    try:
        outcome = partial(_store, *_extract(chunk, viewer))
    except (spend.Abandoned, resolver.NoModel):
        outcome = _put_back
    except resolver.UnusableSetting as error:
        outcome = partial(_failed, ModelError(str(error), permanent=True))
    except anchors.InvalidReply as error:
        outcome = partial(_failed, ModelError(str(error)))
    except ModelError as error:
        outcome = partial(_failed, error)

    with scheduling.locked(chunk.fold_id) as fold:
        # Otherwise the chunk was given to another worker, or its draft was thrown away.
        if fold and _held(chunk).exists():
            outcome(fold, chunk)
            scheduling.advance(fold)
            scheduling.announce(fold)


def _claim(chunk_id: int) -> tuple[Chunk, Viewer] | None:
    chunk = (
        Chunk.objects.select_related("fold__session__owner").defer("fold__ledger").filter(id=chunk_id).first()
    )
    if not chunk:
        return None
    with scheduling.locked(chunk.fold_id) as fold:
        if not fold:
            return None
        if fold.error or not (viewer := fold.viewers.latest_opening()):
            queue.revoke(fold)
            return None
        queued = Chunk.objects.filter(id=chunk_id, state=State.QUEUED, attempts=chunk.attempts)
        chunk.ticket = uuid4()
        won = queued.update(state=State.RUNNING, ticket=chunk.ticket, overdue_at=timezone.now() + CLAIM)
        return (chunk, viewer) if won else None


def _held(chunk: Chunk) -> QuerySet[Chunk]:
    return Chunk.objects.filter(id=chunk.id, state=State.RUNNING, ticket=chunk.ticket)


@dataclass
class _Watch:
    """Says whether a call should go on. It asks PostgreSQL, so losing Redis cannot lose an abort."""

    chunk: Chunk
    beat_at: float = 0

    def __call__(self) -> bool:
        wanted = _held(self.chunk).filter(Exists(Viewer.objects.leased().filter(fold_id=self.chunk.fold_id)))
        try:
            if time.monotonic() < self.beat_at + HEARTBEAT_SECONDS:
                return wanted.exists()
            self.beat_at = time.monotonic()
            return bool(wanted.update(overdue_at=timezone.now() + CLAIM))
        finally:
            # Back to the pool, which is smaller than the number of calls that may be waiting on a model.
            connection.close()


def _extract(chunk: Chunk, viewer: Viewer) -> tuple[Extract | None, str]:
    """The checked reply, and the model that wrote it."""
    fold = chunk.fold
    if not (request := _request(fold, chunk)):
        return None, ""
    question, read = request
    choice = scheduling.choice_for(fold.session, *viewer.override)
    reply = spend.call(
        choice,
        question,
        person=viewer.person,
        purpose=Spend.Purpose.SUMMARY,
        session=fold.session,
        thread_id=fold.thread_id,
        wanted=_Watch(chunk),
    )
    return read(reply.text), reply.model or choice.model or choice.backend


def _request(fold: Fold, chunk: Chunk) -> tuple[Prompt, Callable[[str], Extract]] | None:
    """What to ask and how to read the reply. None if, since it was queued, there has come to be nothing."""
    if chunk.job == Chunk.Job.RECONCILE:
        question = scheduling.reconciling_question(fold, chunk.first - 1)
        return (question.prompt(), question.read) if question else None
    if not (lines := reading.lines_of(fold, chunk.span)):
        return None
    newer = Q(last__gt=chunk.last) | Q(last=chunk.last, start__gt=chunk.start)
    is_tail = not fold.drafted().filter(newer, job=Chunk.Job.EXTRACT).exists()
    is_first = not reading.own_messages(fold.thread_id).filter(index__lt=chunk.first).exists()
    asked = "" if is_first or lines[0].opens_turn else reading.prompt_before(fold.thread_id, chunk.first)
    request = prompt.for_chunk(lines, is_first=is_first, is_tail=is_tail, asked=asked)
    return request, partial(anchors.read, lines=lines, is_tail=is_tail)


def _store(extract: Extract | None, model: str, fold: Fold, chunk: Chunk) -> None:
    _held(chunk).update(state=State.DONE, extract=extract, model=model, error="")
    fold.failures_in_a_row = 0
    fold.save(update_fields=["failures_in_a_row"])
    ledgers.refresh(fold)


def _put_back(fold: Fold, chunk: Chunk) -> None:
    _held(chunk).update(state=State.WAITING, ticket=None, overdue_at=None)


def _failed(error: ModelError, fold: Fold, chunk: Chunk) -> None:
    logger.info("Chunk %s of thread %s: %s", chunk.id, fold.thread_id, error)
    if isinstance(error, ContextTooSmall | CutOff) and _halve(fold, chunk):
        return
    if isinstance(error, spend.OverBudget) and not error.permanent:
        queue.enqueue(chunk, error.retry_after)
    elif (
        error.permanent and chunk.job == Chunk.Job.EXTRACT and not isinstance(error, ContextTooSmall | CutOff)
    ):
        _put_back(fold, chunk)
        scheduling.halt(fold, str(error))
    else:
        delay = max(error.retry_after, FIRST_RETRY_SECONDS * 2**chunk.attempts)
        scheduling.fail(fold, chunk, str(error), min(delay, LONGEST_RETRY_SECONDS))


def _halve(fold: Fold, chunk: Chunk) -> bool:
    """The halves carry its attempts, so a model that can take nothing is not asked for ever."""
    attempts = chunk.attempts + 1
    if chunk.job != Chunk.Job.EXTRACT or attempts >= scheduling.MAX_ATTEMPTS:
        return False
    if spans := chunks.halves(chunk.span, reading.lines_of(fold, chunk.span)):
        chunk.delete()
        scheduling.create(fold, spans, attempts=attempts)
    return bool(spans)
