from typing import Any
from uuid import UUID

from celery.signals import worker_ready

from config.celery import app
from summaries_app import folding, scheduling, spend, viewers

SWEEP_EVERY_SECONDS = 4


@app.task
def fold_chunk(chunk_id: int) -> None:
    folding.fold_chunk(chunk_id)


@app.task
def advance(thread_ids: list[str]) -> None:
    for thread_id in thread_ids:
        with scheduling.locked(UUID(thread_id)) as fold:
            if fold:
                scheduling.advance(fold)


@app.task
def sweep() -> None:
    viewers.sweep()


app.add_periodic_task(SWEEP_EVERY_SECONDS, sweep.s(), name="sweep folds", expires=SWEEP_EVERY_SECONDS)


@worker_ready.connect
def load_prices(**_: Any) -> None:
    """They take a while to load, which the first summary should not wait for."""
    spend.price("", 1, 1)
