from typing import cast

import redis
from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from catchup.hub.operations import workers
from config.database.base import DatabaseWrapper


@login_not_required
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    database = cast(DatabaseWrapper, connection).answers_within(2)
    parts = {"database": database, "redis": True, "worker": False}
    try:
        parts["worker"] = bool(workers.names())
    except redis.RedisError:
        parts["redis"] = False
    response = JsonResponse(parts, status=200 if all(parts.values()) else 503)
    # Not ready is an answer, and Django would log each one as an error.
    response._has_been_logged = True  # type: ignore[attr-defined]
    return response
