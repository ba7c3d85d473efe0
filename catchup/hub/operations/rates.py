"""Limits how many requests a minute one token, person or anonymous address may make."""

import time
from collections.abc import Callable
from typing import Any

import redis
from django.http import HttpRequest, HttpResponse
from rest_framework import exceptions, throttling
from rest_framework.request import Request

from config import limits
from sessions_app import live

OUTAGE_SECONDS = 5
UNLIMITED = {"healthz"}

_outage_ends = 0.0


class ApiRateLimit(throttling.BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        if refusal := _count(request, getattr(request.auth, "pk", None)):
            raise exceptions.Throttled(_seconds_left(), refusal)
        return True


class PageRateLimit:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        # A REST view knows its caller only once it has read the token.
        if hasattr(view, "cls") or (request.resolver_match and request.resolver_match.url_name in UNLIMITED):
            return None
        if refusal := _count(request):
            return HttpResponse(refusal, "text/plain", 429, headers={"Retry-After": _seconds_left()})
        return None


def _count(request: HttpRequest | Request, device_id: object = None) -> str | None:
    """Count the request, and say why if it is one too many. While Redis is down, none is."""
    global _outage_ends
    if time.monotonic() < _outage_ends:
        return None
    if request.user.is_authenticated:
        name, caller = "MAX_REQUESTS_PER_MINUTE", device_id or request.user.pk
    else:
        name, caller = "MAX_ANONYMOUS_REQUESTS_PER_MINUTE", request.META.get("REMOTE_ADDR")
    key = f"catchup:rate:{caller}:{int(time.time() // 60)}"
    try:
        count = live.client().incr(key)
        if count == 1:
            live.client().expire(key, 120)
    except redis.RedisError:
        _outage_ends = time.monotonic() + OUTAGE_SECONDS
        return None
    limit = getattr(limits, name)
    return f"The request is over the limit {name} ({limit:,})." if count > limit else None


def _seconds_left() -> int:
    return 60 - int(time.time()) % 60
