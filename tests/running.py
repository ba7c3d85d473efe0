"""Fixtures for running hubs and workers."""

import os
import subprocess
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from tests.hub import CATCHUP, Hub, wait_for


@pytest.fixture(scope="session")
def hub(tmp_path_factory):
    """Shared by the whole run, with no model. Use a new person in each test, and leave its settings alone."""
    with Hub(tmp_path_factory.mktemp("hub")) as hub:
        yield hub


@pytest.fixture
def member(hub):
    return hub.person()


@pytest.fixture
def start_hub(tmp_path_factory):
    """Starts a hub for this test alone, taking `Hub`'s arguments."""
    with ExitStack() as stack:
        yield lambda *options, **environment: stack.enter_context(
            Hub(tmp_path_factory.mktemp("hub"), *options, **environment)
        )


class Worker:
    """A real worker on the tests' own database and Redis. Keyword arguments are added to its environment."""

    def __init__(self, **environment):
        self.environment = environment

    def __enter__(self):
        from django.db import connection

        from catchup.hub.operations import workers

        url = urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{connection.settings_dict['NAME']}")
        environment = {**os.environ, "DATABASE_URL": url.geturl(), "CATCHUP_LOG_ERROR_TEXT": "true"}
        self.process = subprocess.Popen([*CATCHUP, "worker"], env={**environment, **self.environment})

        def is_ready():
            assert self.process.poll() is None, "The worker stopped"
            return any(name.startswith(f"{self.process.pid}@") for name in workers.names())

        try:
            wait_for(is_ready, 120)
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(5)
        except subprocess.TimeoutExpired:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def start_worker(transactional_db):
    """Starts a worker for this test, taking `Worker`'s arguments."""
    from sessions_app import live

    # Tests with no worker leave their messages behind.
    live.client().delete("celery")
    with ExitStack() as stack:
        yield lambda **environment: stack.enter_context(Worker(**environment))
