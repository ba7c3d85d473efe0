import time
from dataclasses import dataclass
from uuid import UUID

import pytest
from celery.contrib.testing.worker import start_worker

from config.celery import app
from sessions_app import live
from tests.cast import Member
from tests.hub import wait_for
from tests.standin import StandIn
from tests.summaries import planted


@pytest.fixture
def model(monkeypatch):
    with StandIn() as model:
        model.default = planted.answer()
        for name, value in {**model.environment, "CATCHUP_MODEL_CHUNK_CHARS": planted.CHUNK_CHARS}.items():
            monkeypatch.setenv(name, str(value))
        yield model


@pytest.fixture(scope="module")
def worker_threads(django_db_setup):
    live.client().delete("celery")
    app.loader.import_default_modules()
    with start_worker(app, concurrency=8, pool="threads", perform_ping_check=False, shutdown_timeout=60):
        yield


@pytest.fixture
def worker(worker_threads, transactional_db, model):
    """A real worker in this process, where it sees the settings that a test patches in. It has no sweeper."""
    from celery.worker import state

    from summaries_app.models import Viewer

    yield
    Viewer.objects.all().delete()
    wait_for(lambda: not state.reserved_requests)


@dataclass
class Reader:
    """Someone's open or closed summary of one session."""

    member: Member
    session_id: UUID
    key: str = "tab"
    query: str = ""

    @property
    def url(self):
        return f"/api/sessions/{self.session_id}/summary"

    def get(self):
        return self.member.api.get(self.url + self.query).json()

    def open(self, **body):
        response = self.member.api.put(f"{self.url}/viewers/{self.key}{self.query}", body, format="json")
        assert response.status_code == 200, response.content
        return response.json()

    def leave(self, query=""):
        assert self.member.api.delete(f"{self.url}/viewers/{self.key}{query}").status_code == 204

    def until(self, condition):
        """Renews the lease until the summary meets the condition."""
        deadline = time.monotonic() + 60
        while not condition(summary := self.open()):
            assert time.monotonic() < deadline, summary
            time.sleep(0.05)
        return summary

    def settled(self):
        return self.until(lambda summary: not summary["fold"]["active"])


@pytest.fixture
def reader(owner):
    return lambda transcript, **fields: Reader(owner, owner.push(transcript).id, **fields)
