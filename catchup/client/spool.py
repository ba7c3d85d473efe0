"""Hook reports wait here, one file each, until the hub has them. Run as a program, it delivers them."""

import json
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catchup.client import files
from catchup.client.errors import Failure, Refused
from catchup.server.paths import write_private

if TYPE_CHECKING:
    from catchup.client.connection import Connection

# A report that is malformed, or about a purged session, would be refused for ever.
FINAL_REFUSALS = (400, 404, 409, 410, 413)


def folder() -> Path:
    return files.state_dir() / "spool"


def add(event: dict[str, Any]) -> None:
    name = f"{time.time_ns()}-{event['idempotencyKey'][-8:]}.json"
    write_private(folder() / name, json.dumps(event).encode())


def waiting() -> list[Path]:
    return sorted(folder().glob("*.json"))


def deliver(connection: "Connection") -> None:
    """Oldest first. Two senders at once do no harm: each report has its idempotency key."""
    for path in waiting():
        with suppress(FileNotFoundError):
            try:
                connection.request("POST", "/api/system-events", path.read_bytes())
            except Refused as refusal:
                if refusal.status not in FINAL_REFUSALS:
                    raise
            path.unlink()


def deliver_in_background() -> None:
    subprocess.Popen(
        files.python_command("catchup.client.spool"),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _main() -> None:
    from catchup.client import login
    from catchup.client.connection import Connection

    with suppress(Failure):
        deliver(Connection(login.current()))


if __name__ == "__main__":
    _main()
