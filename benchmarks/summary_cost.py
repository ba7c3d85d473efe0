"""How much a summary sends to the model, beside a simple baseline rule.

    python -m benchmarks.summary_cost FOLDER

A scratch hub imports the folder and folds each long main thread against a stand-in model, so the figures are
of the requests really made: system text, instructions and JSON schema included. The baseline sends every
prompt, reply, tool call and tool result cut to 1,500 characters, in chunks of 24,000 characters or 40
messages, and is charged nothing for instructions.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.summaries import fold
from tests.hub import Hub
from tests.standin import StandIn

MESSAGE_CHARS = 1500
CHUNK_CHARS = 24_000
CHUNK_MESSAGES = 40

THREADS = """
    SELECT id, main_thread_id, agent, source_id FROM sessions_app_session
    WHERE message_count > 0 ORDER BY message_count DESC
"""
MESSAGES = """
    SELECT kind, text, body, output FROM sessions_app_message
    WHERE thread_id = %s AND NOT replayed ORDER BY index
"""


def baseline_messages(rows: list[tuple[str, str, str, str]]) -> Iterator[str]:
    for kind, text, body, output in rows:
        yield from filter(None, [body or text, output] if kind == "tool" else [text])


def baseline(messages: Iterator[str]) -> tuple[int, int]:
    """Characters and calls."""
    chunks: list[list[int]] = []
    for message in messages:
        length = min(len(message), MESSAGE_CHARS)
        if not chunks or len(chunks[-1]) == CHUNK_MESSAGES or sum(chunks[-1]) + length > CHUNK_CHARS:
            chunks.append([])
        chunks[-1].append(length)
    return sum(map(sum, chunks)), len(chunks)


def row(name: str, theirs: tuple[int, int], ours: tuple[int, int]) -> str:
    cells = [
        f"{before:,} | {after:,} | {after / before:.2f}" for before, after in zip(theirs, ours, strict=True)
    ]
    return f"| {name} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--min-calls", type=int, default=3, help="skip threads with fewer baseline calls")
    options = parser.parse_args()

    with (
        tempfile.TemporaryDirectory() as scratch,
        StandIn() as model,
        Hub(scratch, **model.environment, CATCHUP_BUDGET_PERSON_TOKENS="1000000000") as hub,
    ):
        hub.owner.run("push", options.folder.resolve(), check=False)
        print("| Thread | Baseline characters | Sent | Ratio | Baseline calls | Made | Ratio |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        totals = [0, 0, 0, 0]
        for session_id, thread_id, agent, source_id in hub.sql(THREADS):
            theirs = baseline(baseline_messages(hub.sql(MESSAGES, thread_id)))
            if theirs[1] < max(options.min_calls, 1):
                continue
            model.calls.clear()
            fold(hub.owner, session_id)
            sent = sum(len(call.system + call.text + json.dumps(call.schema)) for call in model.calls)
            ours = (sent, len(model.calls))
            print(row(f"{agent} `{source_id[:8]}`", theirs, ours), flush=True)
            totals = [total + figure for total, figure in zip(totals, (*theirs, *ours), strict=True)]
        if not totals[0]:
            raise SystemExit(f"No thread under {options.folder} is that long.")
        print(row("All", (totals[0], totals[1]), (totals[2], totals[3])))


if __name__ == "__main__":
    main()
