from django.core.cache import cache
from django.db import connection


def test_tests_run_on_real_servers(owner):
    cache.set("greeting", "hello")
    assert cache.get("greeting") == "hello"
    assert connection.pg_version >= 150000
