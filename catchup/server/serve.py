"""`catchup serve`: the whole hub on one machine."""

import os
import socket
import sys
import threading
import webbrowser
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import redis

from catchup.client.connection import Connection
from catchup.client.errors import Failure
from catchup.client.login import Login, is_loopback
from catchup.server import certificate, folder, management, supervisor
from catchup.server.address import Address, bracketed, check_public_url, listen
from catchup.server.certificate import Certificate
from catchup.server.children import Child, wait_until
from catchup.server.errors import HubError
from catchup.server.paths import data_dir

# -P keeps the current folder off the import path.
CATCHUP = (sys.executable, "-P", "-m", "catchup")


def serve(*, host: str, port: int, url: str, tls: bool, watch: bool, browser: bool, demo: bool) -> None:
    supervisor.exit_on_signal()
    _choose_folder(demo)
    url = url and check_public_url(url)
    given = folder.given()
    with ExitStack() as stack:
        # Bound here and lent to the web processes, so that a connection waits out a start or a restart.
        listener = stack.enter_context(_listen(host, port))
        address = Address(host, listener.getsockname()[1], tls)
        url = url or address.public_url
        _allow(address, url)
        servers = stack.enter_context(folder.own(empty=demo))
        pinned = certificate.obtain([*address.names(), str(urlsplit(url).hostname)]) if tls else None
        _check_redis()
        with management.set_up():
            management.migrate()
            children = [*_web(listener, pinned), _child("worker", "worker")]
            stack.enter_context(supervisor.running(children))
            from catchup.server import local

            first_run = not local.path().exists()
            person, login = local.prepare(address, pinned, demo=demo)
            link = local.link(person)
            # The browser gets a link of its own, so that the printed one is still unused.
            browser_link = local.link(person) if browser and _has_screen() else None
        folder.remember({**given, "CATCHUP_PUBLIC_URL": url})
        watch = watch and not demo
        if watch and first_run and sys.stdin.isatty() and sys.stdout.isatty():
            from catchup.client import hooks

            hooks.offer()
        wait_until(lambda: _is_healthy(login), children)
        _welcome(address, url, person.username, link, pinned)
        if browser_link:
            threading.Thread(target=webbrowser.open, args=[browser_link], daemon=True).start()
        collectors = [_collector(login)] if watch else []
        stack.enter_context(supervisor.running(collectors))
        supervisor.supervise([*servers.children, *children, *collectors])


def _choose_folder(demo: bool) -> None:
    os.environ["CATCHUP_DATA_DIR"] = str(data_dir() / "demo" if demo else data_dir())
    if demo:
        os.environ["CATCHUP_DEMO"] = "true"
        # Invented sessions never reach the servers that hold real ones.
        os.environ.pop("DATABASE_URL", None)
        os.environ.pop("REDIS_URL", None)


def _listen(host: str, port: int) -> socket.socket:
    if not folder.holder():
        # The web processes of a hub that was killed hold the port until they have stopped.
        for record in data_dir().glob("run/web-*.pid"):
            _child(record.stem).stop_leftover()
    try:
        return listen(host, port)
    except HubError as error:
        if other := folder.holder():
            raise HubError(f"{error} A hub (process {other.pid}) is already using {data_dir()}.") from error
        raise


def _allow(address: Address, url: str) -> None:
    names = [os.environ.get("CATCHUP_ALLOWED_HOSTS"), *map(bracketed, address.names())]
    os.environ["CATCHUP_ALLOWED_HOSTS"] = ",".join(filter(None, names))
    os.environ["CATCHUP_PUBLIC_URL"] = url


def _check_redis() -> None:
    try:
        with redis.Redis.from_url(
            os.environ["REDIS_URL"], socket_connect_timeout=5, socket_timeout=5
        ) as client:
            client.ping()
    except (redis.RedisError, ValueError) as error:
        raise HubError(f"Redis (REDIS_URL) does not answer: {error}") from error


def _child(name: str, *arguments: str, **options: object) -> Child:
    return Child(name, [*CATCHUP, *arguments], data_dir(), {"cwd": data_dir(), **options})


def _web(listener: socket.socket, pinned: Certificate | None) -> list[Child]:
    # Uploads are parsed in these, so each core gets one.
    chosen = os.environ.get("CATCHUP_WEB_PROCESSES") or str(min(max(os.cpu_count() or 2, 2), 4))
    if not chosen.isdecimal() or not int(chosen):
        raise HubError(f"CATCHUP_WEB_PROCESSES must be a whole number above 0, not {chosen!r}.")
    arguments = ["web", "--fd", str(listener.fileno()), *(["--tls"] if pinned else [])]
    return [_child(f"web-{n + 1}", *arguments, pass_fds=[listener.fileno()]) for n in range(int(chosen))]


def _collector(login: Login) -> Child:
    settings = {
        "CATCHUP_URL": login.url,
        "CATCHUP_TOKEN": login.token,
        "CATCHUP_FINGERPRINT": login.fingerprint,
    }
    environment = {**os.environ, **settings, "CATCHUP_ALLOW_HTTP": "1"}
    # It shares the terminal, where it shows the progress of an import.
    return _child("collector", "push", "--watch", env=environment, cwd=None, stdout=None, stderr=None)


def _is_healthy(login: Login) -> bool:
    try:
        with closing(Connection(login, timeout=2)) as connection:
            return bool(connection.get("/healthz"))
    except Failure:
        return False


def _welcome(address: Address, url: str, name: str, link: str, pinned: Certificate | None) -> None:
    lines = [f"Catchup is ready. Sign in as {name} with this link, which works once:", f"\n  {link}\n"]
    if pinned:
        lines.append(pinned.pairing_instructions(url))
    elif not is_loopback(address.host) and url.startswith("http:"):
        lines.append("Warning: other machines reach this hub unencrypted. Add --tls, or use a tunnel.")
    lines.append(f"Data and logs are in {data_dir()}. Press Ctrl-C to stop.")
    print(*lines, sep="\n", flush=True)


def _has_screen() -> bool:
    # With no screen, Python would start a text browser in this terminal.
    desktop = sys.platform == "darwin" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return bool(desktop) and sys.stdout.isatty() and "SSH_CONNECTION" not in os.environ
