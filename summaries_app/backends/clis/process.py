"""Runs a program with no shell, in a private folder, for no longer than its caller waits."""

import asyncio
import os
import re
import signal
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import IO

from msgspec import Struct

from config import limits
from summaries_app.backends.base import ModelError

# The working folder. The collector drops any session that ran in one whose name starts `catchup-summary-`.
WORK = "catchup-summary-work"
WARDEN = Path(__file__).with_name("warden.py")
# What any program needs to start, find its sign-in and reach the network.
ORDINARY = re.compile(
    r"PATH|HOME|USER|LOGNAME|LANG|LC_ALL|XDG_\w+|DBUS_SESSION_BUS_ADDRESS"
    r"|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(?i:(HTTPS?|ALL|NO)_PROXY)"
)


class Finished(Struct, frozen=True):
    status: int
    stdout: str
    stderr: str


def inherited(names: re.Pattern[str]) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if value and names.fullmatch(name)}


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for one call that only the hub's user can enter."""
    Path(tempfile.gettempdir()).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="catchup-summary-", ignore_cleanup_errors=True) as name:
        (Path(name) / WORK).mkdir()
        yield Path(name)


async def run(command: Sequence[str], folder: Path, *, variables: Mapping[str, str], stdin: str) -> Finished:
    (folder / "stdin").write_text(stdin, encoding="utf-8")
    lifeline, held = os.pipe()
    with os.fdopen(lifeline), os.fdopen(held, "w"), (folder / "stdin").open() as prompt:
        # Started without an await, so that no cancellation can come between this and the `finally`.
        process = Popen(
            [sys.executable, "-I", "-S", WARDEN, str(lifeline), folder, *command],
            stdin=prompt,
            stdout=PIPE,
            stderr=PIPE,
            cwd=folder / WORK,
            env={**inherited(ORDINARY), "TMPDIR": str(folder), "NO_COLOR": "1", **variables},
            pass_fds=[lifeline],
            start_new_session=True,
        )
        try:
            stdout, stderr = await asyncio.gather(_read(process.stdout), _read(process.stderr))
            return Finished(await asyncio.to_thread(process.wait), stdout, stderr)
        finally:
            # macOS answers with a permission error once only zombies are left.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


async def _read(pipe: IO[bytes] | None) -> str:
    stream = asyncio.StreamReader()
    loop = asyncio.get_running_loop()
    transport, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(stream), pipe)
    with closing(transport):
        try:
            await stream.readexactly(limits.MAX_MODEL_REPLY_BYTES + 1)
        except asyncio.IncompleteReadError as end:
            return end.partial.decode(errors="replace")
    raise ModelError("The command's output is over the limit MAX_MODEL_REPLY_BYTES.")
