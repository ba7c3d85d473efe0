"""Which workers are taking tasks. Each says so in Redis every few seconds."""

import time
from contextlib import suppress
from typing import cast

import redis

from sessions_app import live

KEY = "catchup:workers"
REPORT_SECONDS = 3
SILENT_SECONDS = 8


def report(name: str) -> None:
    now = time.time()
    with suppress(redis.RedisError):
        batch = live.client().pipeline()
        batch.zadd(KEY, {name: now})
        batch.zremrangebyscore(KEY, 0, now - SILENT_SECONDS)
        # Redis's own clock ends the key, so the last worker's death shows whatever the machines' clocks say.
        batch.expire(KEY, SILENT_SECONDS)
        batch.execute()


def withdraw(name: str) -> None:
    with suppress(redis.RedisError):
        live.client().zrem(KEY, name)


def names() -> list[str]:
    return [name.decode() for name in cast(list[bytes], live.client().zrange(KEY, 0, -1))]
