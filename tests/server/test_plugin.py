from django.core.cache import cache
from django.db import connection

from tests.hub import wait_for


def test_tests_run_on_real_servers(owner):
    cache.set("greeting", "hello")
    assert cache.get("greeting") == "hello"
    assert connection.pg_version >= 150000


def test_a_worker_takes_tasks_from_the_tests_redis(start_worker):
    from config.celery import app

    worker = start_worker()
    [reply] = wait_for(lambda: app.control.ping(limit=1))
    assert next(iter(reply)).startswith(f"{worker.process.pid}@")
