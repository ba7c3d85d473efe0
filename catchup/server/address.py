"""Where a hub listens, and the names it is reached by."""

import errno
import os
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

import psutil

from catchup.client.login import is_loopback
from catchup.server.errors import HubError

LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    tls: bool

    @property
    def local_host(self) -> str:
        return LOOPBACK_OF_WILDCARD.get(self.host, self.host)

    @property
    def local_url(self) -> str:
        return self._url(self.local_host)

    @property
    def public_url(self) -> str:
        return (
            self._url(socket.gethostname().lower()) if self.host in LOOPBACK_OF_WILDCARD else self.local_url
        )

    def names(self) -> list[str]:
        """Those that lead to this socket."""
        if self.host not in LOOPBACK_OF_WILDCARD:
            return [self.host] if is_loopback(self.host) else [self.host, *_machine_names()]
        addresses = [
            each.address.partition("%")[0]
            for interface in psutil.net_if_addrs().values()
            for each in interface
            if each.family in (socket.AF_INET, socket.AF_INET6)
        ]
        return [self.host, *addresses, *_machine_names()]

    def _url(self, host: str) -> str:
        return f"{'https' if self.tls else 'http'}://{bracketed(host)}:{self.port}"


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port),
            family=socket.AF_INET6 if ":" in host else socket.AF_INET,
            backlog=2048,
            dualstack_ipv6=host == "::",
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise HubError(
                f"Port {port} on {host} is already in use. Stop what uses it, or choose another with --port."
            ) from error
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise HubError(f"The hub cannot listen on {host}, port {port}: {cause}.") from error


def check_public_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        bare = parts.path in ("", "/") and not (parts.query or parts.fragment or parts.username)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and bare:
            return f"{parts.scheme}://{parts.netloc.lower()}"
    except ValueError:
        pass
    raise HubError(f"The hub's public URL must look like https://hub.example.com, with no path, not {url!r}.")


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _machine_names() -> list[str]:
    name = socket.gethostname().lower()
    short = name.partition(".")[0]
    return [name, short, f"{short}.local"]
