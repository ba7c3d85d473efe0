"""Counts and logs requests by route, because a path or query can hold a sign-in link or a search."""

import logging
import threading
import time
from collections import Counter
from contextlib import suppress
from typing import cast

import msgspec
import redis
from django.conf import settings
from django.http import HttpRequest, HttpResponse

from catchup.hub.operations.responses import Handler
from sessions_app import live

# In Redis, so that any web process can report for all.
KEY = "catchup:traffic"
FLUSH_SECONDS = 2
BOUNDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, float("inf"))

logger = logging.getLogger(__name__)


class Kind(msgspec.Struct, frozen=True, array_like=True):
    route: str
    status: int
    bucket: int | None  # an index into BOUNDS for a count of requests; None for their total microseconds


_pending: Counter[Kind] = Counter()
_lock = threading.Lock()


def observe(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        seconds = time.perf_counter() - started
        route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
        fields = {"method": request.method, "route": route, "status": response.status_code}
        logger.info("request", extra={"fields": {**fields, "ms": round(seconds * 1000, 1)}})
        if settings.METRICS_TOKEN:
            _count(route, response.status_code, seconds)
        return response

    return middleware


def totals() -> dict[Kind, int]:
    _flush()
    stored = cast(dict[bytes, bytes], live.client().hgetall(KEY))
    return {msgspec.json.decode(kind, type=Kind): int(total) for kind, total in stored.items()}


def _count(route: str, status: int, seconds: float) -> None:
    with _lock:
        if not _pending:
            timer = threading.Timer(FLUSH_SECONDS, _flush)
            timer.daemon = True
            timer.start()
        _pending[Kind(route, status, next(i for i, bound in enumerate(BOUNDS) if seconds <= bound))] += 1
        _pending[Kind(route, status, None)] += round(seconds * 1e6)


def _flush() -> None:
    batch = live.client().pipeline()
    with _lock:
        for kind, amount in _pending.items():
            batch.hincrby(KEY, msgspec.json.encode(kind).decode(), amount)
        _pending.clear()
    with suppress(redis.RedisError):
        batch.execute()
