"""Many sessions appending every second to many open streams, alone and during a backfill; and a cold fold.

    python -m benchmarks.load [--sessions 200] [--streams 200] [--seconds 40]

A line's delay runs from its write until the hub has it and one of the streams has then named its session.
"""

import asyncio
import os
import socket
import statistics
import subprocess
import tempfile
import time
from bisect import bisect_left
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

from benchmarks import measuring
from benchmarks.invented import Author
from benchmarks.measuring import MB, duration, row, until
from tests.client.helpers import running
from tests.hub import CATCHUP, Hub
from tests.standin import Answer, StandIn
from tests.summaries import planted
from tests.transcripts.claude import Claude

# When each upload was received, and how far into which session's file it reached.
ARRIVALS = """
    SELECT source.session_ids[1]::text, segment."end", extract(epoch FROM segment.received_at)::float
    FROM sessions_app_segment segment JOIN sessions_app_source source ON source.id = segment.source_id
    WHERE source.path LIKE '%/live/%' ORDER BY segment.number
"""
BACKFILLED = """
    WITH segment AS (
        SELECT path LIKE '%/old/%' AS old, received_at, "end" - start AS size
        FROM sessions_app_segment JOIN sessions_app_source source ON source.id = source_id
    )
    SELECT sum(size)::float, extract(epoch FROM max(received_at) - min(received_at))::float FROM segment
    WHERE old AND received_at < (SELECT max(received_at) FROM segment WHERE NOT old)
"""
CHUNKS, AT_ONCE, CALL_SECONDS = 20, 4, 2


class Stream(asyncio.Protocol):
    """Keeps what arrives and parses it later, so that the listeners take little of the machine."""

    def __init__(self) -> None:
        self.arrivals: list[tuple[float, bytes]] = []

    def data_received(self, data: bytes) -> None:
        self.arrivals.append((time.time(), data))

    def times_named(self) -> dict[str, list[float]]:
        """By session. A change to several at once names none, and is listed under "null"."""
        named, rest = defaultdict(list), b""
        for at, data in self.arrivals:
            *events, rest = (rest + data).split(b"\n\n")
            for event in events:
                if b"event: session\n" in event:
                    named[event.rpartition(b":")[2].strip(b'"}').decode()].append(at)
        return named


async def append_and_listen(hub: Hub, transcripts: list[Claude], streams: int, seconds: int):
    request = (
        f"GET /api/stream HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {hub.owner.token}\r\n\r\n"
    )
    loop, opened, written = asyncio.get_running_loop(), [], []
    for _ in range(streams):
        opened.append(await loop.create_connection(Stream, "127.0.0.1", hub.port, family=socket.AF_INET))
        opened[-1][0].write(request.encode())
    await asyncio.sleep(5)
    start = time.monotonic()
    for number in range(seconds * len(transcripts)):
        await asyncio.sleep(start + number / len(transcripts) - time.monotonic())
        transcript = transcripts[number % len(transcripts)]
        transcript.records.clear()
        with (hub.folder / "live" / transcript.name).open("ab") as file:
            file.write(bytes(transcript.reply(f"Step {number}.", stop=None)))
            written.append((transcript.session_id, file.tell(), time.time()))
    await asyncio.sleep(10)
    for transport, _ in opened:
        transport.close()
    return written, [stream for _, stream in opened]


def measure(name: str, hub: Hub, transcripts: list[Claude], streams: int, seconds: int) -> None:
    written, listeners = asyncio.run(append_and_listen(hub, transcripts, streams, seconds))
    ids = dict(hub.sql("SELECT source_id, id::text FROM sessions_app_session"))
    arrivals = defaultdict(list)
    for session, end, at in hub.sql(ARRIVALS):
        arrivals[session].append((end, at))
    heard, delays, missed = [each.times_named() for each in listeners], [], 0
    for number, (source_id, end, at) in enumerate(written):
        session = ids[source_id]
        stored = next((when for reached, when in arrivals[session] if reached >= end), float("inf"))
        missed += any(max(each[session][-1:] + each["null"][-1:], default=0) < stored for each in heard)
        listener = heard[number % len(heard)]
        after = [each[bisect_left(each, stored) :][:1] for each in (listener[session], listener["null"])]
        delays.append(min(after[0] + after[1], default=float("inf")) - at)
    quarter = len(delays) // 4
    figures = [statistics.median(part) for part in (delays, delays[:quarter], delays[-quarter:])]
    row(
        name, f"{len(written):,}", missed, *map(duration, [*figures, statistics.quantiles(delays, n=100)[98]])
    )


def cold_fold(scratch: Path) -> None:
    with StandIn() as model, Hub(scratch, **model.environment, CATCHUP_MODEL_CHUNK_CHARS="4000") as hub:
        model.default = lambda call: Answer(planted.extract(call.text), delay=CALL_SECONDS)
        summary = f"/api/sessions/{hub.owner.push(planted.long_session(CHUNKS))}/summary"
        start = time.perf_counter()
        until(
            lambda: hub.owner.api.put(f"{summary}/viewers/benchmark").json()["status"] == "ready", every=0.1
        )
        taken, least = time.perf_counter() - start, CHUNKS / AT_ONCE * CALL_SECONDS
        measuring.heading("Cold fold", "Calls", "At once", "Taken", "The calls alone", "Ratio")
        row(
            "", len(model.calls), model.most_at_once, duration(taken), duration(least), f"{taken / least:.2f}"
        )


def main() -> None:
    parser = measuring.arguments(__doc__)
    for name, default in {"sessions": 200, "streams": 200, "seconds": 40}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        transcripts = [Claude().prompt("Begin") for _ in range(options.sessions)]
        for transcript in transcripts:
            transcript.save(scratch / "live")
        Author().fill(scratch / "old", options.seconds * 12 * MB)
        os.sync()
        hub = stack.enter_context(Hub(scratch))
        stack.enter_context(running(hub.owner.environment, "push", "--watch", scratch / "live"))
        measuring.heading("Load", "Lines", "Missed", "Median delay", "First quarter", "Last quarter", "99%")
        measure("Alone", hub, transcripts, options.streams, options.seconds)
        other = hub.person()
        command = [*CATCHUP, "push", scratch / "old"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=other.environment, **quiet) as backfill:
            measure("During a backfill", hub, transcripts, options.streams, options.seconds)
            backfill.terminate()
        [(size, span)] = hub.sql(BACKFILLED)
        print(f"\nWhile lines were appended, the backfill stored {size / MB:.0f} MB in {span:.0f} s.")
    with tempfile.TemporaryDirectory() as folder:
        cold_fold(Path(folder))


if __name__ == "__main__":
    main()
