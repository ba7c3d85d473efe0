import json
import os
import pty
import subprocess
import threading
from collections import deque
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec

from sessions_app import protocol
from tests.hub import CATCHUP
from tests.transcripts.claude import Claude


def data(member, *arguments):
    return json.loads(member.run(*arguments, "--json").stdout)


def work(**fields):
    transcript = Claude(**fields).prompt("Fix the [bold]basket[/bold] total").edit("/srv/shop/basket.py")
    return transcript.shell("pytest", "1 failed", exit_code=1).reply("Should I round up or round down?")


def session_of(member, transcript):
    found = member.api.get("/api/sessions", params={"sourceId": transcript.session_id}).json()["sessions"]
    return found[0] if found else None


def texts(member, transcript):
    """The messages that the hub shows of a transcript."""
    if not (session := session_of(member, transcript)):
        return []
    page = member.api.get(f"/api/sessions/{session['id']}/messages", params={"limit": 200}).json()
    return [message["text"] for message in page["messages"] if not message["superseded"]]


@contextmanager
def running(environment, *arguments, **options):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options}
    command = [*CATCHUP, *map(str, arguments)]
    with subprocess.Popen(command, env=environment, cwd=environment["HOME"], text=True, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def on_a_terminal(environment, *arguments, typed=""):
    """All that a command writes to a pseudo-terminal."""
    ours, theirs = pty.openpty()
    environment = {**environment, "TERM": "xterm-256color", "COLUMNS": "120"}
    with running(environment, *arguments, stdin=theirs, stdout=theirs, stderr=theirs):
        os.close(theirs)
        os.write(ours, typed.encode())
        output = b""
        with suppress(OSError):
            while chunk := os.read(ours, 65536):
                output += chunk
    os.close(ours)
    return output.decode()


class Proxy(ThreadingHTTPServer):
    """Stands before the hub, records uploads, and spoils them on request."""

    def __init__(self, member, tls=None):
        super().__init__(("127.0.0.1", 0), Forwarder)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.requests = []
        self.member = member
        self.environment = {**member.environment, "CATCHUP_URL": f"http://127.0.0.1:{self.server_port}"}
        self.pieces = []
        self.faults = deque()  # for the next uploads: a status, or "lost" for an answer that never arrives
        self.poisoned = None  # uploads with a path that ends this way get a 500
        self.held = None  # and these wait for `release`
        self.release = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.release.set()
        self.shutdown()
        self.server_close()


class Forwarder(BaseHTTPRequestHandler):
    def forward(self):
        proxy, fault = self.server, None
        proxy.requests.append(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers["Content-Type"] == protocol.MEDIA_TYPE:
            pieces = msgspec.msgpack.decode(body, type=protocol.Upload).pieces
            proxy.pieces += pieces
            fault = proxy.faults.popleft() if pieces and proxy.faults else None
            if proxy.poisoned and any(piece.path.endswith(proxy.poisoned) for piece in pieces):
                fault = 500
            if proxy.held and any(piece.path.endswith(proxy.held) for piece in pieces):
                proxy.release.wait()
        if isinstance(fault, int):
            return self.send_error(fault)
        headers = {"Content-Type": self.headers.get("Content-Type", "")}
        answer = proxy.member.api.request(self.command, self.path, content=body, headers=headers)
        if fault != "lost":
            self.send_response(answer.status_code)
            self.end_headers()
            self.wfile.write(answer.content)

    do_GET = do_POST = forward

    def log_message(self, *_):
        pass
