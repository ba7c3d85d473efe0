"""A stand-in model: a real server on loopback whose every answer a test can script.

    with StandIn() as model:
        os.environ.update(model.environment)
        model.script(RATE_LIMITED, Answer(hold=True))  # the next two calls; later ones get `model.default`
        held = model.wait_for(2)[1]
        held.release()  # or leave, and see `held.closed.wait(10)`

As a process, `python -m tests.standin [--port P] [--delay S]` prints its URL and is driven over HTTP:
GET /calls, POST /script with a list of answers, POST /default with one, and POST /release.
"""

import argparse
import json
import re
import select
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.dialects import DIALECTS

# A line's leading labels, as in "[#12 person] " or "agent: ".
LABEL = re.compile(r"^(?:\[[^\]]*\]\s*|\w+:\s+)+")


@dataclass(frozen=True)
class Answer:
    text: str | dict | None = None  # None is a valid extract of the prompt
    delay: float = 0
    hold: bool = False  # until the call is released or the client leaves
    status: int = 200
    body: str | dict | None = None  # replaces the provider's whole reply
    headers: dict = field(default_factory=dict)
    stop: str = "end"  # or "length", or "refusal"
    tool: str = ""  # calls this tool, with `text` as its arguments
    input_tokens: int | None = None
    output_tokens: int | None = None


def error(status, message, *, code="", headers=None):
    body = {"type": "error", "error": {"type": code, "code": code, "message": message}}
    return Answer(status=status, body=body, headers=headers or {})


HANG = Answer(delay=86_400)
NONSENSE = Answer("I'm sorry, but I cannot open the files you mention.")
RATE_LIMITED = error(429, "Slow down.", code="rate_limit_error", headers={"Retry-After": "1"})
SERVER_ERROR = error(500, "Something broke.", code="api_error")
TOO_LONG = error(400, "This model's maximum context length is 8192 tokens.", code="context_length_exceeded")


@dataclass
class Call:
    path: str
    headers: dict
    body: dict
    system: str
    text: str
    schema: dict | None
    at: float = field(default_factory=time.monotonic)
    released: threading.Event = field(default_factory=threading.Event)
    answered: threading.Event = field(default_factory=threading.Event)
    closed: threading.Event = field(default_factory=threading.Event)  # by the client, before its answer

    @property
    def running(self):
        return not (self.answered.is_set() or self.closed.is_set())

    def release(self):
        self.released.set()


def quotes(text):
    """The start of each line inside the prompt's fence."""
    fenced = re.search(r"^<([\w-]+)[^>\n]*>\n(.*)\n</\1", text, re.DOTALL | re.MULTILINE)
    lines = (LABEL.sub("", line).strip() for line in (fenced[2] if fenced else text).splitlines())
    return [line[:80].strip() for line in lines if len(line) > 1 and not line.startswith("<")]


def extract(call):
    """Its goal quotes the first line, `now` the last, and its timeline the last twelve."""
    items = [{"text": f"Noted: {quote}", "quote": quote, "message": 0} for quote in quotes(call.text)]
    return {
        "goal": items[0] if items else None,
        "now": items[-1] if items else None,
        "plan": [],
        "done": [],
        "blockers": [],
        "decisions": [],
        "timeline": [{**item, "kind": "work"} for item in items[-12:]],
    }


class StandIn(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port=0, host="127.0.0.1"):
        super().__init__((host, port), Handler)
        self.origin = f"http://{host}:{self.server_port}"
        self.url = f"{self.origin}/v1"
        self.environment = {
            "CATCHUP_MODEL_BACKEND": "openai",
            "CATCHUP_MODEL": "stand-in",
            "CATCHUP_MODEL_URL": self.url,
        }
        self.models = [{"id": "stand-in"}, {"id": "stand-in-large"}]
        self.default = Answer()  # or a function from a Call to an Answer, as any scripted answer may be
        self.calls = []
        self.most_at_once = 0
        self.scripted = deque()
        self.arrival = threading.Condition()
        self.stopping = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def script(self, *answers):
        self.scripted.extend(answers)

    def release(self):
        """Let every call held so far be answered."""
        for call in self.calls:
            call.release()

    def wait_for(self, count, timeout=60):
        with self.arrival:
            arrived = self.arrival.wait_for(lambda: len(self.calls) >= count, timeout)
            assert arrived, f"The model got {len(self.calls)} calls, not {count}."
            return list(self.calls)

    def receive(self, call):
        with self.arrival:
            self.calls.append(call)
            self.most_at_once = max(self.most_at_once, sum(each.running for each in self.calls))
            answer = self.scripted.popleft() if self.scripted else self.default
            self.arrival.notify_all()
        answer = answer(call) if callable(answer) else answer
        text = extract(call) if answer.text is None else answer.text
        text = text if isinstance(text, str) else json.dumps(text)
        return replace(
            answer,
            text=text,
            input_tokens=answer.input_tokens or len(call.system + call.text) // 4,
            output_tokens=answer.output_tokens or len(text) // 4,
        )


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        if path.endswith("/models"):
            self.send({"object": "list", "data": self.server.models, "has_more": False})
        elif path == "/calls":
            calls = self.server.calls
            self.send([{"text": c.text, "running": c.running, "closed": c.closed.is_set()} for c in calls])
        else:
            self.send({}, 404)

    def do_POST(self):
        path = urlsplit(self.path).path
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        if dialect := next((each for ending, each in DIALECTS.items() if path.endswith(ending)), None):
            return self.converse(dialect, body)
        if path == "/script":
            self.server.script(*(Answer(**fields) for fields in body))
        elif path == "/default":
            self.server.default = Answer(**body)
        elif path == "/release":
            self.server.release()
        else:
            return self.send({}, 404)
        self.send({})

    def converse(self, dialect, body):
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(self.path, headers, body, dialect.system(body), dialect.text(body), dialect.schema(body))
        answer = self.server.receive(call)
        while time.monotonic() < call.at + answer.delay or (answer.hold and not call.released.is_set()):
            # The request has been read whole, so a readable socket is a closed one.
            if select.select([self.connection], [], [], 0.005)[0]:
                return call.closed.set()
            if self.server.stopping.is_set():
                return
        call.answered.set()
        if answer.body is not None or answer.status != 200:
            self.send(answer.body or {}, answer.status, answer.headers)
        elif body.get("stream") or "alt=sse" in self.path:
            events = dialect.events(dialect.reply(call, answer))
            self.send(events, headers={"Content-Type": "text/event-stream"})
        else:
            self.send(dialect.reply(call, answer))

    def send(self, body, status=200, headers=None):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(data), **(headers or {})}
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A stand-in model on loopback.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--delay", type=float, default=0, help="seconds before each answer")
    options = parser.parse_args()
    model = StandIn(options.port)
    model.default = Answer(delay=options.delay)
    print(model.url, flush=True)
    model.serve_forever()
