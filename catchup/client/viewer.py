"""Holds a summary open, which is what lets the hub fold it."""

import signal
import time
import uuid
from collections.abc import Callable
from contextlib import suppress

from catchup.client.api import Api, Data
from catchup.client.connection import with_query
from catchup.client.errors import Failure

POLL_SECONDS = 0.3
RENEW_SECONDS = 5


def view(api: Api, session_path: str, thread: str | None, tell: Callable[[str], None]) -> Data:
    """The summary once it is folded. Leaving in any way, Ctrl-C included, gives up the lease."""
    path = f"{session_path}/summary"
    lease = with_query(f"{path}/viewers/{uuid.uuid4()}", thread=thread)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        summary, renewed = api.call("PUT", lease), time.monotonic()
        while summary["status"] in ("folding", "behind"):
            fold, now = summary["fold"], (summary["ledger"] or {}).get("now")
            progress = f"Summarising: {fold['completedChunks']} of {fold['totalChunks']} chunks."
            tell(f"{progress} Now: {now['text']}" if now else progress)
            time.sleep(POLL_SECONDS)
            if time.monotonic() - renewed < RENEW_SECONDS:
                summary = api.get(path, thread=thread)
            else:
                summary, renewed = api.call("PUT", lease), time.monotonic()
        return summary
    finally:
        # If this fails, the lease lapses by itself.
        with suppress(Failure):
            api.call("DELETE", lease)
