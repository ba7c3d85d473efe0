"""Prometheus metrics. They hold totals only: no name, title or text."""

from collections.abc import Iterator
from contextlib import suppress

import redis
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.utils import floatToGoString

from catchup.hub.operations import traffic, workers
from sessions_app import live
from sessions_app.models import Device, Person, Session

QUEUE = "celery"


@login_not_required
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    offered = request.headers.get("Authorization", "")
    if not settings.METRICS_TOKEN or not constant_time_compare(offered, f"Bearer {settings.METRICS_TOKEN}"):
        text = "Metrics need the bearer token set in CATCHUP_METRICS_TOKEN."
        return HttpResponse(text, "text/plain", 401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(Collector()), CONTENT_TYPE_PLAIN_0_0_4)


class Collector:
    def collect(self) -> list[Metric]:
        from_redis = []
        with suppress(redis.RedisError):
            from_redis = [*_work(), *_requests()]
        up = GaugeMetricFamily("catchup_redis_up", "Whether Redis answers.", bool(from_redis))
        return [*_data(), up, *from_redis]


def _data() -> Iterator[Metric]:
    devices = [each for each in Device.objects.active() if each.report.watching]
    with connection.cursor() as cursor:
        [size] = cursor.execute("SELECT pg_database_size(current_database())").fetchone()
    for name, text, value in [
        ("people", "People who may sign in.", Person.objects.filter(is_active=True).count()),
        ("sessions", "Sessions, purged ones included.", Session.objects.count()),
        ("collectors", "Machines that watch for transcripts.", len(devices)),
        ("quiet_collectors", "Those that have stopped reporting.", sum(each.is_quiet for each in devices)),
        (
            "backlog_bytes",
            "What they have yet to upload.",
            sum(each.report.backlog_bytes for each in devices),
        ),
        ("database_bytes", "The database's size on disk.", size),
    ]:
        yield GaugeMetricFamily(f"catchup_{name}", text, value)


def _work() -> Iterator[Metric]:
    yield GaugeMetricFamily("catchup_workers", "Workers taking tasks.", len(workers.names()))
    waiting = live.client().llen(QUEUE)
    yield GaugeMetricFamily("catchup_queued_tasks", "Tasks that no worker has taken yet.", waiting)


def _requests() -> Iterator[Metric]:
    counts = CounterMetricFamily("catchup_requests", "Requests answered.", labels=["route", "status"])
    times = HistogramMetricFamily("catchup_request_seconds", "Time to answer.", labels=["route", "status"])
    totals = traffic.totals()
    for route, status in sorted({(kind.route, kind.status) for kind in totals}):
        count, buckets = 0, []
        for index, bound in enumerate(traffic.BOUNDS):
            count += totals.get(traffic.Kind(route, status, index), 0)
            buckets.append((floatToGoString(bound), count))
        counts.add_metric([route, str(status)], count)
        times.add_metric(
            [route, str(status)], buckets, totals.get(traffic.Kind(route, status, None), 0) / 1e6
        )
    yield from (counts, times)
