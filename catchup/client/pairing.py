"""Gets this machine a token, by a short code that its owner approves in the browser."""

import socket
import time

import typer
from msgspec.structs import replace

from catchup.client import login, terminal
from catchup.client.connection import Connection, Untrusted
from catchup.client.errors import Failure, NotFound, Unreachable
from catchup.client.login import Login

POLL_SECONDS = 1.5


def pair(hub: Login, *, name: str, upload_only: bool) -> None:
    hub.check()
    request = {"name": name or socket.gethostname(), "uploadOnly": upload_only}
    if (previous := login.saved()) and previous.url == hub.url:
        request["previousToken"] = previous.token
    try:
        offer = Connection(hub).call("POST", "/api/pairings", request)
    except Untrusted:
        hub = replace(hub, fingerprint=_confirmed_fingerprint(hub))
        offer = Connection(hub).call("POST", "/api/pairings", request)
    except NotFound:
        raise Failure(f"{hub.url} does not answer like a Catchup hub.") from None
    terminal.say(f"Open {hub.url}/pair?code={offer['code']}")
    terminal.say(f"and approve the code {offer['code']}. Waiting…")
    answer = _decision(Connection(hub), offer["secret"], time.monotonic() + offer["expiresIn"])
    login.save(replace(hub, token=answer["token"]))
    terminal.say(f"Paired with {hub.url} as {answer['owner']}.")


def _confirmed_fingerprint(hub: Login) -> str:
    fingerprint = Connection(hub).presented_fingerprint()
    terminal.say(f"{hub.url} has a private certificate. Its SHA-256 fingerprint is\n  {fingerprint}")
    if not terminal.is_interactive():
        raise Failure("Compare it with the one that the hub printed, then pass it as --fingerprint.")
    typer.confirm("Is that the one that the hub printed?", abort=True)
    return fingerprint


def _decision(connection: Connection, secret: str, deadline: float) -> dict[str, str]:
    while time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
        try:
            answer = connection.call("POST", "/api/pairings/token", {"secret": secret})
        except Unreachable:
            continue
        except NotFound:
            break
        if answer["token"]:
            return answer
    raise Failure("The code was refused or has expired. Run `catchup login` again for a new one.")
