import json
import os
import signal
from contextlib import ExitStack, contextmanager

import pytest

from config import limits
from tests.transcripts.claude import Claude


@contextmanager
def listening(client):
    def events(lines):
        for line in lines:
            if line.startswith("event: "):
                yield (
                    line.removeprefix("event: "),
                    json.loads(next(lines).removeprefix("data: "))["sessionId"],
                )

    with client.stream("GET", "/api/stream", headers={"Accept": "text/event-stream"}) as response:
        assert response.headers["Content-Type"] == "text/event-stream"
        heard = events(response.iter_lines())
        assert next(heard) == ("resync", None)
        yield heard


def next_session(heard):
    return next(session_id for topic, session_id in heard if topic == "session")


def test_a_stream_names_only_the_sessions_that_its_person_may_see(hub, member):
    teammate = hub.person()
    with listening(member.api) as own, listening(teammate.api) as other:
        private = member.push(Claude().prompt("Rotate the keys"))
        theirs = teammate.push(Claude().prompt("Tidy the docs"))
        assert next_session(own) == private
        assert next_session(other) == theirs


def test_a_stream_needs_a_token(hub):
    response = hub.client().get("/api/stream", headers={"Accept": "text/event-stream"})
    assert response.status_code == 401
    assert response.json()["error"]["code"] == "not_authenticated"


def test_open_streams_hold_no_database_connection(hub, member):
    with ExitStack() as stack:
        streams = [stack.enter_context(listening(member.api)) for _ in range(40)]
        session_id = member.push(Claude().prompt("Count the stock"))
        assert {next_session(heard) for heard in streams} == {session_id}


def test_a_stream_asks_for_a_resync_once_redis_is_back(start_hub):
    hub = start_hub()
    with listening(hub.owner.api) as heard:
        os.kill(hub.pid("redis"), signal.SIGKILL)
        assert next(event for event in heard if event[0] != "ping") == ("resync", None)
        session_id = hub.owner.push(Claude().prompt("Carry on"))
        assert next_session(heard) == session_id


@pytest.mark.parametrize("states_length", [True, False])
def test_a_body_over_the_limit_is_refused_by_name(member, states_length):
    body = b" " * (limits.MAX_REQUEST_BYTES + 1)
    response = member.api.post("/api/system-events", content=body if states_length else iter([body]))
    assert response.status_code == 413
    assert "MAX_REQUEST_BYTES" in response.json()["error"]["message"]
