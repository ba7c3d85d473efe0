import psycopg
import redis
from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from catchup.hub.operations import workers


@login_not_required
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    parts = {"database": _database_answers(), "redis": True, "worker": False}
    try:
        parts["worker"] = bool(workers.names())
    except redis.RedisError:
        parts["redis"] = False
    response = JsonResponse(parts, status=200 if all(parts.values()) else 503)
    # Not ready is an answer, and Django would log each one as an error.
    response._has_been_logged = True  # type: ignore[attr-defined]
    return response


def _database_answers() -> bool:
    # Through the pool that requests use, but with less patience than they have.
    pool = connection.pool  # type: ignore[attr-defined]
    try:
        pool.open()
        with pool.connection(timeout=2):  # it is tried before it is handed out
            return True
    except psycopg.Error:
        return False
