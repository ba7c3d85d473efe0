"""One process at a time runs a data folder's servers. Others find them through its record."""

import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import msgspec
import psutil
from filelock import FileLock, Timeout

from catchup.server import embedded
from catchup.server.errors import HubError
from catchup.server.paths import data_dir, write_private

# What a hub was started with, and commands on its machine need again.
REMEMBERED = (*embedded.URL_NAMES, "CATCHUP_PUBLIC_URL")


class Holder(msgspec.Struct):
    """A process that will keep the servers running until it is told to stop."""

    pid: int
    started: float
    urls: dict[str, str] | None  # None while they start

    def is_alive(self) -> bool:
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            return abs(process.create_time() - self.started) < 2 and process.status() != psutil.STATUS_ZOMBIE
        return False


@contextmanager
def own(*, empty: bool) -> Iterator[embedded.Servers]:
    """Run the folder's servers for a hub, which must be the only one."""
    with _lock(join=False):
        if empty:
            shutil.rmtree(data_dir() / "postgres", ignore_errors=True)
        with _run(lasting=True) as servers:
            yield servers


@contextmanager
def visit(*, lasting: bool = False) -> Iterator[None]:
    """Point this process at the running hub's servers, or run them meanwhile."""
    os.environ.update({**recall(), **given()})
    with ExitStack() as stack:
        if not all(os.environ.get(name) for name in embedded.URL_NAMES):
            if urls := stack.enter_context(_lock(join=True)):
                os.environ.update({name: url for name, url in urls.items() if not os.environ.get(name)})
            else:
                stack.enter_context(_run(lasting=lasting))
        yield


def given() -> dict[str, str]:
    return {name: os.environ[name] for name in REMEMBERED if os.environ.get(name)}


def remember(settings: dict[str, str]) -> None:
    write_private(data_dir() / "hub.json", msgspec.json.encode(settings))


def recall() -> dict[str, str]:
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        return msgspec.json.decode((data_dir() / "hub.json").read_bytes())
    return {}


def holder() -> Holder | None:
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        found = msgspec.json.decode(_record().read_bytes(), type=Holder)
        if found.is_alive():
            return found
    return None


@contextmanager
def _lock(*, join: bool) -> Iterator[dict[str, str] | None]:
    """Hold the lock and give None, or give the URLs of the servers that its holder runs."""
    folder = data_dir()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "lock").touch(mode=0o600)
    except OSError as error:
        raise HubError(
            f"The data folder {folder} cannot be used: {error.strerror}. Set CATCHUP_DATA_DIR to another."
        ) from error
    lock = FileLock(folder / "lock", mode=0o600)
    mention_at = time.monotonic() + 5
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0)
        except Timeout:
            other = holder()
            if other and not join:
                raise HubError(
                    f"The data folder {folder} is already in use by another hub (process {other.pid}). "
                    "Stop that one, or set CATCHUP_DATA_DIR to another folder."
                ) from None
            if other and other.urls:
                break
            if time.monotonic() > mention_at:
                print(f"Waiting for another command that is using {folder}.", file=sys.stderr)
                mention_at = float("inf")
            time.sleep(0.05)
    try:
        yield other.urls if not lock.is_locked and other else None
    finally:
        lock.release()


@contextmanager
def _run(*, lasting: bool) -> Iterator[embedded.Servers]:
    def publish(urls: dict[str, str] | None) -> None:
        if lasting:
            this = Holder(os.getpid(), psutil.Process().create_time(), urls)
            write_private(_record(), msgspec.json.encode(this))

    publish(None)
    with embedded.servers(data_dir(), os.environ) as servers:
        os.environ.update(servers.urls)
        publish(servers.urls)
        try:
            yield servers
        finally:
            _record().unlink(missing_ok=True)


def _record() -> Path:
    return data_dir() / "run" / "holder.json"
