"""Which hub to talk to, and as whom."""

import ipaddress
import os
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from catchup.client import files
from catchup.client.errors import Failure, NotSignedIn
from catchup.server.paths import data_dir, write_private


class Login(Struct, frozen=True, rename="camel", omit_defaults=True):
    url: str
    token: str = ""
    fingerprint: str = ""  # SHA-256 of the one certificate to accept, in place of the system's authorities
    allow_http: bool = False

    def check(self) -> None:
        try:
            parts = urlsplit(self.url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or " " in self.url or not self.url.isprintable():
            raise Failure(f"{self.url!r} is not a hub's address. One looks like https://hub.example:8443.")
        if not (self.token.isascii() and self.token.isprintable()):
            raise NotSignedIn("The token holds characters that no token has. Copy it again.")
        if parts.scheme == "http" and not self.allow_http and not is_loopback(parts.hostname or ""):
            raise Failure(
                f"Plain HTTP would show your token and transcripts to the network on the way to "
                f"{parts.hostname}. Use https or an SSH tunnel. On a network that you trust, pass "
                "--allow-http to `catchup login` or set CATCHUP_ALLOW_HTTP=1."
            )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def http_is_allowed() -> bool:
    return os.environ.get("CATCHUP_ALLOW_HTTP", "").lower() in ("1", "true", "yes")


def saved_path() -> Path:
    return files.config_dir() / "login.json"


def saved() -> Login | None:
    return _read(saved_path())


def save(login: Login) -> None:
    write_private(saved_path(), msgspec.json.encode(login))


def current() -> Login:
    """The environment's, else the saved one, else that of a hub on this machine."""
    url = os.environ.get("CATCHUP_URL", "").strip().rstrip("/")
    stored = filter(None, [saved(), _read(data_dir() / "local.json")])
    # A stored token goes only to the hub that issued it.
    base = next((each for each in stored if url in ("", each.url.rstrip("/"))), Login(url))
    login = Login(
        base.url.rstrip("/"),
        os.environ.get("CATCHUP_TOKEN", "").strip() or base.token,
        os.environ.get("CATCHUP_FINGERPRINT") or base.fingerprint,
        http_is_allowed() or base.allow_http,
    )
    if not login.url:
        raise NotSignedIn("No hub is set up. Start one with `catchup serve`, or run `catchup login URL`.")
    login.check()
    if not login.token:
        raise NotSignedIn(f"There is no token for {url}. Run `catchup login {url}`, or set CATCHUP_TOKEN.")
    return login


def _read(path: Path) -> Login | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Login)
    except (FileNotFoundError, PermissionError):
        return None
    except msgspec.DecodeError as error:
        raise Failure(f"{path} is damaged ({error}). Delete it and run `catchup login URL`.") from None
