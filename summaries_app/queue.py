"""Celery messages. They only wake a worker, so losing one costs a wait for the sweeper and no more."""

from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from config.celery import app
from summaries_app.models import Chunk, Fold

RESEND_AFTER = timedelta(seconds=8)


def enqueue(chunk: Chunk, delay: float = 0) -> None:
    chunk.state, chunk.ticket = Chunk.State.QUEUED, uuid4()
    chunk.overdue_at = timezone.now() + timedelta(seconds=delay) + RESEND_AFTER
    chunk.save()
    _send("fold_chunk", chunk.id, task_id=str(chunk.ticket), countdown=delay or None)


def revoke(fold: Fold) -> None:
    """Take back the chunks that no living worker holds. The others notice for themselves."""
    unheld = fold.chunks.filter(
        Q(state=Chunk.State.QUEUED) | Q(state=Chunk.State.RUNNING, overdue_at__lt=timezone.now())
    )
    if tickets := [str(ticket) for ticket in unheld.values_list("ticket", flat=True)]:
        unheld.update(state=Chunk.State.WAITING, ticket=None, overdue_at=None)
        transaction.on_commit(lambda: app.control.revoke(tickets), robust=True)


def wake(thread_ids: list[UUID]) -> None:
    _send("advance", [str(id) for id in thread_ids])


def _send(task: str, argument: object, **options: Any) -> None:
    """By name, since the tasks import this module."""
    transaction.on_commit(
        lambda: app.send_task(f"summaries_app.tasks.{task}", [argument], **options), robust=True
    )
