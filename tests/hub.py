"""A real hub: `catchup serve` in a process of its own, with a scratch home."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
import uuid
from functools import cached_property
from pathlib import Path

import httpx2
import msgspec
import psycopg
import zstandard

from sessions_app import protocol

CATCHUP = [sys.executable, "-P", "-m", "catchup"]
INHERITED = ("PATH", "CATCHUP_CACHE_DIR", "PYTHONPATH", "TMPDIR")


def wait_for(condition, seconds=60):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still {value!r} after {seconds} s"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def clean_environment(home, **extra):
    home.mkdir(parents=True, exist_ok=True)
    inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
    return {**inherited, "HOME": str(home), "USER": "owner", "LANG": "C.UTF-8", **extra}


def run(environment, *arguments, check=True, input="", **extra):
    done = subprocess.run(
        [*CATCHUP, *map(str, arguments)],
        env={**environment, **extra},
        cwd=environment["HOME"],
        input=input,
        capture_output=True,
        text=True,
    )
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


class Hub:
    """Its first person is `owner`, an admin. Keyword arguments are added to its environment."""

    def __init__(self, folder, *arguments, watch=False, **environment):
        self.folder = Path(folder)
        self.home = self.folder / "home"
        self.data = self.folder / "data"
        self.port = free_port()
        self.url = f"{'https' if '--tls' in arguments else 'http'}://127.0.0.1:{self.port}"
        self.arguments = ["--port", str(self.port), "--no-browser", *arguments]
        self.arguments += [] if watch else ["--no-watch"]
        defaults = {"CATCHUP_DATA_DIR": str(self.data), "CATCHUP_LOG_ERROR_TEXT": "true"}
        self.environment = clean_environment(self.home, **{**defaults, **environment})
        if "--demo" in arguments:
            self.data /= "demo"
        self.process = self._clerk = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with (self.folder / "output").open("w") as output:
            self.process = subprocess.Popen(
                [*CATCHUP, "serve", *self.arguments],
                env=self.environment,
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            wait_for(lambda: "Ctrl-C" in self.output or self.process.poll() is not None, 170)
            assert self.process.poll() is None, self.output
        except BaseException:
            self.stop()
            raise
        self.first_link = re.search(r"\S+/sign-in/\S+", self.output)[0]
        return self

    def stop(self, number=signal.SIGTERM):
        if self._clerk:
            self._clerk.communicate()
            self._clerk = None
        if self.process:
            self.process.send_signal(number)
            return self.process.wait(90)

    @property
    def output(self):
        return (self.folder / "output").read_text()

    @property
    def logs(self):
        return "".join(path.read_text() for path in sorted(self.data.glob("logs/*.log")))

    def pid(self, child):
        """Of `postgres`, `redis`, `web-1`, `worker` or `collector`."""
        return int((self.data / "run" / f"{child}.pid").read_text().split()[0])

    @property
    def servers(self):
        """Its DATABASE_URL and REDIS_URL."""
        return msgspec.json.decode((self.data / "run" / "holder.json").read_bytes())["urls"]

    def sql(self, query, *parameters):
        with psycopg.connect(self.servers["DATABASE_URL"], autocommit=True) as connection:
            cursor = connection.execute(query, parameters or None)
            return None if cursor.description is None else cursor.fetchall()

    def run(self, *arguments, **options):
        """Run `catchup ...` on the hub's machine."""
        return run(self.environment, *arguments, **options)

    def token(self, name="owner", **fields):
        return self._ask("token", name, **fields)

    def link(self, name="owner"):
        return self._ask("link", name)

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx2.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False)

    @cached_property
    def owner(self):
        return Remote(self, "owner")

    def person(self, name=None, *, admin=False):
        """Someone new, who sees nothing that other tests left unshared."""
        name = name or f"member-{uuid.uuid4().hex[:8]}"
        self._ask("add", name, admin=admin)
        return Remote(self, name)

    def _ask(self, action, name, **options):
        if not self._clerk:
            command = [sys.executable, "-P", str(Path(__file__).with_name("clerk.py"))]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self._clerk = subprocess.Popen(
                command, env={**self.environment, "CATCHUP_DATA_DIR": str(self.data)}, **pipes
            )
        self._clerk.stdin.write(msgspec.json.encode([action, name, options]) + b"\n")
        self._clerk.stdin.flush()
        return msgspec.json.decode(self._clerk.stdout.readline())


class Remote:
    """A person with a device, who reaches a running hub over HTTP."""

    def __init__(self, hub, name):
        self.hub = hub
        self.name = name
        self.token = hub.token(name)
        self.api = hub.client(self.token)
        self.home = hub.folder / "machines" / uuid.uuid4().hex[:8]
        self.environment = clean_environment(self.home, CATCHUP_URL=hub.url, CATCHUP_TOKEN=self.token)
        self.offsets = {}

    def link(self):
        return self.hub.link(self.name)

    def run(self, *arguments, **options):
        """Run `catchup ...` on their own machine."""
        return run(self.environment, *arguments, **options)

    def push(self, transcript, **fields):
        """Upload a transcript from `tests.transcripts`, or its new lines, and return the session's id."""
        offset = self.offsets.get(transcript.path, 0)
        data = zstandard.compress(bytes(transcript)[offset:])
        piece = protocol.Piece(transcript.path, transcript.format, 0, offset, data, **fields)
        body = msgspec.msgpack.encode(protocol.Upload([piece]))
        response = self.api.post("/api/uploads", content=body, headers={"Content-Type": protocol.MEDIA_TYPE})
        [receipt] = msgspec.json.decode(response.raise_for_status().content, type=protocol.Receipts).receipts
        self.offsets[transcript.path] = receipt.offset
        return str(receipt.session_ids[0])
