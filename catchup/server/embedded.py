"""Runs whichever of PostgreSQL and Redis the environment does not name."""

import socket
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from catchup.server import postgres
from catchup.server.binaries import program
from catchup.server.children import Child, wait_until

URL_NAMES = ("DATABASE_URL", "REDIS_URL")


@dataclass(frozen=True)
class Servers:
    urls: dict[str, str]  # by the name of the variable
    children: list[Child]


@contextmanager
def servers(
    folder: Path, environment: Mapping[str, str], tuning: Mapping[str, str] | None = None
) -> Iterator[Servers]:
    """The caller must be the only one using `folder`."""
    urls = {name: environment[name] for name in URL_NAMES if environment.get(name)}
    children = []
    with ExitStack() as stack:
        sockets = stack.enter_context(_socket_folder())
        if "DATABASE_URL" not in urls:
            urls["DATABASE_URL"] = postgres.url(sockets)
            database = postgres.server(folder, sockets, tuning or {})
            children.append((database, lambda: postgres.is_ready(folder)))
        if "REDIS_URL" not in urls:
            path = sockets / "redis"
            urls["REDIS_URL"] = f"unix://{path}"
            children.append((_redis(folder, path), lambda: _accepts(path)))
        for child, _ in children:
            child.start()
            stack.callback(child.stop)
        for child, ready in children:
            wait_until(ready, [child])
        yield Servers(urls, [child for child, _ in children])


def _redis(folder: Path, path: Path) -> Child:
    # It holds nothing that cannot be lost, so it saves nothing.
    options = ["--port", "0", "--unixsocket", str(path), "--unixsocketperm", "700", "--save", "", "--hz", "2"]
    return Child(
        "redis", [program("redis-server"), *options], folder, {"cwd": folder, "env": {"LC_ALL": "C"}}
    )


def _accepts(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


@contextmanager
def _socket_folder() -> Iterator[Path]:
    """In /tmp, because a socket's path cannot be much over 100 characters."""
    with tempfile.TemporaryDirectory(prefix="catchup-", dir="/tmp") as name:
        # Under root, PostgreSQL's user passes through to a folder of its own. Each socket is private.
        Path(name).chmod(0o711)
        yield Path(name)
