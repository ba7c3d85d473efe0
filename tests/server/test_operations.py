import json
import logging
import sys
from types import SimpleNamespace

import psycopg
import pytest
import redis
from django.db import connection
from prometheus_client.parser import text_string_to_metric_families
from rest_framework.test import APIClient

from catchup.hub.operations import rates, workers
from catchup.hub.operations.logs import Formatter
from config import limits
from sessions_app import live
from sessions_app.accounts.authentication import DeviceAuthentication

SAID = "what someone typed"


@pytest.fixture
def no_redis(monkeypatch, tmp_path):
    monkeypatch.setattr(live, "client", lambda: redis.Redis.from_url(f"unix://{tmp_path}/absent"))
    monkeypatch.setattr(rates, "_outage_ends", 0.0)


@pytest.fixture
def one_minute(monkeypatch):
    monkeypatch.setattr(rates, "time", SimpleNamespace(time=lambda: 30.0, monotonic=lambda: 1e12))
    live.client().delete("catchup:rate:127.0.0.1:0")


def test_health_needs_a_worker(db, client):
    live.client().delete(workers.KEY)
    response = client.get("/healthz")
    assert (response.status_code, response.json()) == (
        503,
        {"database": True, "redis": True, "worker": False},
    )
    workers.report("one")
    assert client.get("/healthz").status_code == 200
    workers.withdraw("one")
    assert client.get("/healthz").status_code == 503


def test_without_redis_health_fails_and_requests_do_not(owner, client, no_redis):
    assert client.get("/healthz").json()["redis"] is False
    assert owner.api.get("/api/inbox-items").status_code == 200
    assert client.get("/sign-in").status_code == 200


def test_a_token_over_its_rate_is_refused_by_name_and_others_are_not(
    owner, teammate, one_minute, monkeypatch
):
    monkeypatch.setattr(limits, "MAX_REQUESTS_PER_MINUTE", 2)
    responses = [owner.api.get("/api/inbox-items") for _ in range(3)]
    assert [each.status_code for each in responses] == [200, 200, 429]
    assert "MAX_REQUESTS_PER_MINUTE" in responses[-1].json()["error"]["message"]
    assert responses[-1]["Retry-After"] == "30"
    assert teammate.api.get("/api/inbox-items").status_code == 200


def test_anonymous_requests_have_a_rate_of_their_own(owner, client, one_minute, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ANONYMOUS_REQUESTS_PER_MINUTE", 1)
    assert client.get("/sign-in").status_code == 200
    assert b"MAX_ANONYMOUS_REQUESTS_PER_MINUTE" in client.get("/sign-in").content
    assert client.get("/healthz").status_code != 429
    assert owner.api.get("/api/inbox-items").status_code == 200


def test_an_unknown_route_a_wrong_host_and_a_crash_have_the_apis_shape(owner, monkeypatch):
    assert owner.api.get("/api/nothing").json()["error"]["code"] == "not_found"
    stranger = owner.api.get("/api/inbox-items", headers={"Host": "elsewhere.example"})
    assert (stranger.status_code, stranger.json()["error"]["code"]) == (400, "unknown_host")
    monkeypatch.setattr(DeviceAuthentication, "authenticate", lambda *_: 1 / 0)
    crashed = APIClient(raise_request_exception=False).get("/api/inbox-items")
    assert (crashed.status_code, crashed.json()["error"]["code"]) == (500, "server_error")


def test_pages_allow_nothing_inline_or_from_another_host(db, client):
    policy = client.get("/sign-in")["Content-Security-Policy"]
    assert "default-src 'self';" in policy
    assert "unsafe" not in policy


def test_the_api_docs_work_under_their_policy(open_page, member):
    open_page(member, "/api/docs").get_by_text("/api/system-events").first.wait_for()


def test_metrics_need_their_own_token(owner, client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 401
    settings.METRICS_TOKEN = "for-metrics"
    assert owner.api.get("/metrics").status_code == 401
    owner.api.get("/api/inbox-items")
    text = client.get("/metrics", headers={"Authorization": "Bearer for-metrics"}).content.decode()
    samples = {
        (sample.name, sample.labels.get("route")): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert samples["catchup_people", None] == 1
    assert samples["catchup_requests_total", "/api/inbox-items"] == 1
    assert samples["catchup_request_seconds_sum", "/api/inbox-items"] > 0


def logged(message, *args):
    record = logging.LogRecord("any", logging.ERROR, __file__, 1, message, args, sys.exc_info())
    return Formatter(quote_errors=False).format(record)


@pytest.mark.parametrize(
    "fail", [lambda: {}[SAID], lambda: connection.cursor().execute("SELECT %s::uuid", [SAID])]
)
def test_a_logged_error_has_its_type_and_place_but_not_its_text(db, fail):
    try:
        fail()
    except Exception as error:
        assert SAID in str(error)
        lines = [
            logged("It failed: %s", error),
            logged("Task %(name)s raised: %(exc)s", {"name": "fold", "exc": repr(error)}),
        ]
        kind = type(error).__name__
    for line in lines:
        assert SAID not in line
        assert kind in json.loads(line)["error"]
        assert __file__ in json.loads(line)["stack"][0]


def test_a_request_is_logged_by_route_alone(db, client, caplog):
    with caplog.at_level(logging.INFO, "catchup"):
        client.get("/sign-in/a-secret?q=a-search")
    [line] = map(Formatter(quote_errors=False).format, caplog.records)
    assert json.loads(line)["route"] == "/sign-in/<slug:token>"
    assert "a-secret" not in line and "a-search" not in line


def test_a_request_succeeds_after_every_pooled_connection_was_lost(transactional_db, owner):
    connection.close()
    lost = [connection.pool.getconn() for _ in range(12)]
    with psycopg.connect(**connection.get_connection_params()) as other:
        for each in lost:
            other.execute("SELECT pg_terminate_backend(%s, 10000)", [each.info.backend_pid])
            connection.pool.putconn(each)
    assert owner.api.get("/api/inbox-items").status_code == 200
