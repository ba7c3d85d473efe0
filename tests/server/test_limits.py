"""Input past a limit is refused by name, by a hub that has too little memory to take it in."""

import json
import socket
import sys

import msgspec
import psutil
import pytest
import zstandard

from config import limits
from sessions_app import protocol
from tests.hub import Hub
from tests.transcripts.claude import Claude

SECONDS = 20
HEADROOM = 600 * limits.MIB


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with Hub(tmp_path_factory.mktemp("hub"), CATCHUP_WEB_PROCESSES="1", MALLOC_ARENA_MAX="1") as hub:
        if sys.platform == "linux":
            web = psutil.Process(hub.pid("web-1"))
            web.rlimit(psutil.RLIMIT_DATA, (web.memory_info().data + HEADROOM,) * 2)
        hub.owner.api.timeout = SECONDS
        yield hub


def frame(size, *, states_size=True):
    packer = zstandard.ZstdCompressor(level=1).compressobj(size=size if states_size else -1)
    return b"".join(packer.compress(bytes(limits.MIB)) for _ in range(size // limits.MIB)) + packer.flush()


def upload(hub, *frames):
    pieces = [protocol.Piece(f"/{n}.jsonl", "claude", 0, 0, data) for n, data in enumerate(frames)]
    body = msgspec.msgpack.encode(protocol.Upload(pieces))
    return hub.owner.api.post("/api/uploads", content=body, headers={"Content-Type": protocol.MEDIA_TYPE})


def understated(data):
    """The same frame, claiming to hold one megabyte."""
    claimed = zstandard.frame_content_size(data).to_bytes(4, "little")
    return data.replace(claimed, limits.MIB.to_bytes(4, "little"), 1)


UPLOADS = {
    "a bomb": (lambda: [frame(2000 * limits.MIB)], "MAX_UPLOAD_BYTES"),
    "a bomb in pieces": (lambda: [frame(10 * limits.MIB)] * 200, "MAX_UPLOAD_BYTES"),
    "a bomb that hides its size": (lambda: [frame(2000 * limits.MIB, states_size=False)], "content size"),
    "a bomb that understates its size": (lambda: [understated(frame(2000 * limits.MIB))], "zstd frame"),
    "a long line": (lambda: [frame(limits.MAX_LINE_BYTES + limits.MIB)], "MAX_LINE_BYTES"),
    "many pieces": (lambda: [frame(0)] * (limits.MAX_UPLOAD_PIECES + 1), "MAX_UPLOAD_PIECES"),
    "a bomb of empty lines": (lambda: [zstandard.compress(b"\n" * 100 * limits.MIB)], "MAX_UPLOAD_LINES"),
}


@pytest.mark.parametrize("name", UPLOADS)
def test_an_upload_is_refused_whole(hub, name):
    frames, cause = UPLOADS[name]
    response = upload(hub, *frames())
    assert response.status_code in (400, 413) and cause in response.json()["error"]["message"]
    assert hub.sql("SELECT count(*) FROM sessions_app_source WHERE path = '/0.jsonl'") == [(0,)]


def test_a_huge_body_is_refused_before_it_is_sent(hub):
    head = f"POST /api/uploads HTTP/1.1\r\nHost: localhost\r\nContent-Length: {10**11}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", hub.port), SECONDS) as connection:
        connection.sendall(head.encode())
        assert connection.recv(12) == b"HTTP/1.1 413"


EVENT = {"agent": "claude", "sourceId": "s", "eventType": "progress", "summary": "s", "idempotencyKey": "k"}
REQUESTS = {
    "MAX_PAGE_SIZE": lambda over: (f"sessions?limit={over}", None),
    "MAX_QUERY_CHARS": lambda over: (f"search?q={'a' * over}", None),
    "MAX_SEARCH_OFFSET": lambda over: (f"search?q=a&offset={over}", None),
    "MAX_REQUEST_BYTES": lambda over: ("system-events", "a" * over),
    "MAX_EVENT_SUMMARY_CHARS": lambda over: ("system-events", {**EVENT, "summary": "a" * over}),
    "MAX_EVENT_KEY_CHARS": lambda over: ("system-events", {**EVENT, "idempotencyKey": "a" * over}),
    "MAX_EVENT_PAYLOAD_BYTES": lambda over: ("system-events", {**EVENT, "payload": {"a": "a" * over}}),
    "MAX_QUESTION_CHARS": lambda over: ("overseer/converse", {"question": "a" * over}),
    "MAX_CONVO_TURN_CHARS": lambda over: ("overseer/convo-turns", {"question": "q", "answer": "a" * over}),
}


@pytest.mark.parametrize("name", REQUESTS)
def test_a_request_is_refused_by_the_name_of_its_limit(hub, name):
    path, body = REQUESTS[name](getattr(limits, name) + 1)
    response = hub.owner.api.request("POST" if body else "GET", f"/api/{path}", json=body)
    assert response.status_code in (400, 413) and name in response.json()["error"]["message"]


@pytest.mark.parametrize("depth", [1000, 1_000_000])
def test_a_line_nested_too_deep_is_counted_as_damaged_and_the_rest_is_read(owner, depth):
    transcript = Claude().prompt("Before").call("Other", {"deep": "HERE"}).result("ok").reply("After")
    data = bytes(transcript).replace(json.dumps("HERE").encode(), b"[" * depth + b"]" * depth)
    receipt = owner.send(transcript.path, data)
    messages = owner.api.get(f"/api/sessions/{receipt.session_ids[0]}/messages").json()["messages"]
    assert (messages[0]["text"], messages[-1]["text"], receipt.error) == ("Before", "After", "")
    assert receipt.damaged_lines == 1
