"""A child process that can be restarted and never outlives its parent."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from catchup.server.errors import HubError

START_SECONDS = 150
MAX_LOG_BYTES = 10_000_000


@dataclass
class Child:
    name: str
    command: Sequence[str]
    folder: Path  # the data folder, which holds its log and the record of its process
    options: dict[str, Any] = field(default_factory=dict)  # for Popen
    stop_signal: signal.Signals = signal.SIGTERM
    grace_seconds: float = 5
    prepare: Callable[[], None] = lambda: None

    @property
    def log(self) -> Path:
        return self.folder / "logs" / f"{self.name}.log"

    @property
    def _record(self) -> Path:
        return self.folder / "run" / f"{self.name}.pid"

    def start(self) -> None:
        self.stop_leftover()
        self.prepare()
        self.log.parent.mkdir(mode=0o700, exist_ok=True)
        self.trim_log()
        with self.log.open("ab") as log:
            options = {"stdout": log, "stderr": log, **self.options}
            # In a session of its own, so that Ctrl-C reaches only the parent, which stops things in order.
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, start_new_session=True, **options
            )
        self.started_at = time.monotonic()
        self._finished = False
        # The pipe closes however this process ends, kill -9 included, and then the child is told to stop.
        self._lifeline = subprocess.Popen(
            ["/bin/sh", "-c", f"read _; kill -{self.stop_signal:d} -{self.process.pid}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        with suppress(psutil.NoSuchProcess, OSError):
            self._record.parent.mkdir(mode=0o700, exist_ok=True)
            self._record.write_text(f"{self.process.pid} {psutil.Process(self.process.pid).create_time()}")

    def trim_log(self) -> None:
        """Keep one older log. The child appends, so it carries on at the start of the emptied file."""
        with suppress(OSError):
            if self.log.stat().st_size > MAX_LOG_BYTES:
                older = self.log.read_bytes()[-MAX_LOG_BYTES:]
                os.truncate(self.log, 0)
                self.log.with_suffix(".old.log").write_bytes(older)

    def ask_to_stop(self) -> None:
        self.process.send_signal(self.stop_signal)

    def finish(self) -> None:
        """Wait for it to stop, then end whatever is left of it."""
        if self._finished:
            return
        self._finished = True
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(self.grace_seconds)
        _kill_group(self.process.pid)
        self.process.wait()
        self._lifeline.kill()
        self._lifeline.communicate()
        self._record.unlink(missing_ok=True)

    def stop(self) -> None:
        self.ask_to_stop()
        self.finish()

    def stop_leftover(self) -> None:
        """End this child of an earlier hub that was killed. The start time tells it from a reused pid."""
        with suppress(FileNotFoundError, ValueError, psutil.Error):
            pid, started = self._record.read_text().split()
            leftover = psutil.Process(int(pid))
            if abs(leftover.create_time() - float(started)) < 2:
                leftover.send_signal(self.stop_signal)
                deadline = time.monotonic() + self.grace_seconds
                while leftover.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                    time.sleep(0.05)
                _kill_group(leftover.pid)
                leftover.wait(1)


def wait_until(ready: Callable[[], bool], children: Sequence[Child]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not ready():
        for child in children:
            if child.process.poll() is not None:
                last_words = "\n".join(child.log.read_text(errors="replace").splitlines()[-12:])
                raise HubError(f"{child.name} did not start. The end of {child.log}:\n{last_words}")
        if time.monotonic() > deadline:
            raise HubError(f"The hub was not ready after {START_SECONDS} s. Logs: {children[0].log.parent}")
        time.sleep(0.02)


def _kill_group(leader: int) -> None:
    # macOS answers with a permission error when only zombies are left.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
