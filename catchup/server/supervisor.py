"""Keeps children running until a signal says to stop."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import NoReturn

from catchup.server.children import Child
from catchup.server.errors import HubError

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
# A child that lasts this long was healthy, and is restarted without a pause.
HEALTHY_SECONDS = 10
MAX_PAUSE_SECONDS = 8


def exit_on_signal() -> None:
    """Unwind once, so that each child is stopped in order however often Ctrl-C is pressed."""

    def leave(number: int, frame: FrameType | None) -> None:
        for each in STOP_SIGNALS:
            signal.signal(each, signal.SIG_IGN)
        raise SystemExit(0)

    for each in STOP_SIGNALS:
        # Under nohup, a hang-up is ignored and must stay so.
        if each != signal.SIGHUP or signal.getsignal(each) != signal.SIG_IGN:
            signal.signal(each, leave)


@contextmanager
def running(children: list[Child]) -> Iterator[None]:
    started = []
    try:
        for child in children:
            child.start()
            started.append(child)
        yield
    finally:
        for child in started:
            child.ask_to_stop()
        for child in started:
            child.finish()


def supervise(children: list[Child]) -> NoReturn:
    pauses = dict.fromkeys((child.name for child in children), 0.0)
    restarts: dict[str, float] = {}
    while True:
        time.sleep(0.25 if restarts else 1)
        for child in children:
            if child.process.poll() is None:
                child.trim_log()
                continue
            if child.name not in restarts:
                child.finish()
                healthy = time.monotonic() - child.started_at > HEALTHY_SECONDS
                pauses[child.name] = 0 if healthy else min(pauses[child.name] * 2 or 0.25, MAX_PAUSE_SECONDS)
                restarts[child.name] = time.monotonic() + pauses[child.name]
                _say(
                    f"{child.name} stopped ({_cause(child)}) and will be restarted. Logs: {child.log.parent}"
                )
            if time.monotonic() >= restarts[child.name]:
                del restarts[child.name]
                try:
                    child.start()
                except (OSError, HubError) as error:  # a full disk, say, which may pass
                    restarts[child.name] = time.monotonic() + MAX_PAUSE_SECONDS
                    _say(f"{child.name} could not be restarted: {error}")


def _cause(child: Child) -> str:
    code = child.process.returncode
    return f"signal {-code}" if code < 0 else f"exit status {code}"


def _say(text: str) -> None:
    # Whatever was reading the hub's output may have gone.
    with suppress(OSError):
        print(text, file=sys.stderr)
