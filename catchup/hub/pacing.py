"""Holds backfills back while live sessions keep the hub busy. Without Redis they run freely."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import redis
from django.db import connection

from sessions_app import live
from sessions_app.protocol import Upload

BUSY, TURN = "catchup:busy", "catchup:backfill-turn"
# Once live uploads have taken this much of one second, the hub counts as busy for a while.
BUSY_MS = 500
BUSY_SECONDS = 5
# Meanwhile, one backfill upload may start in each turn.
TURN_MS = 3000
LONGEST_WAIT_SECONDS = 30


@contextmanager
def paced(upload: Upload) -> Iterator[None]:
    if upload.backfill:
        with suppress(redis.RedisError):
            _wait_for_turn()
    started = time.monotonic()
    yield
    if upload.pieces and not upload.backfill:
        with suppress(redis.RedisError):
            _count(round((time.monotonic() - started) * 1000))


def _count(milliseconds: int) -> None:
    key = f"catchup:live-ms:{int(time.time())}"
    batch = live.client().pipeline(transaction=False)
    batch.incrby(key, milliseconds)
    batch.expire(key, BUSY_SECONDS)
    if batch.execute()[0] > BUSY_MS:
        live.client().set(BUSY, 1, ex=BUSY_SECONDS)


def _wait_for_turn() -> None:
    client, deadline = live.client(), time.monotonic() + LONGEST_WAIT_SECONDS
    while time.monotonic() < deadline and client.exists(BUSY):
        if client.set(TURN, 1, nx=True, px=TURN_MS):
            return
        if not connection.in_atomic_block:
            connection.close()  # back to the pool, for those who need not wait
        time.sleep(0.1)
