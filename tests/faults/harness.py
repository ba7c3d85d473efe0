"""Runs uploads, pins and folds under faults, then checks that nothing was lost, doubled or left running.

    python -m tests.faults.harness [--faults 240] [--seed 0]

The seed fixes the order of the faults and the workload's choices, but not the moment at which each lands.
"""

import argparse
import random
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import httpx2
import psutil
import zstandard

from tests.faults.faults import FAULTS, small_disk
from tests.faults.workload import Workload
from tests.hub import Hub, wait_for
from tests.projections import snapshot
from tests.standin import StandIn
from tests.summaries import planted

SETTINGS = {
    "CATCHUP_WEB_PROCESSES": "2",
    "CATCHUP_MODEL_CHUNK_CHARS": str(planted.CHUNK_CHARS),
    "CATCHUP_MODEL_TIMEOUT": "10",
    "CATCHUP_BUDGET_PERSON_TOKENS": "1000000000",
    "CATCHUP_BUDGET_HUB_TOKENS": "1000000000",
}
SEGMENTS = """
    SELECT data FROM sessions_app_segment segment JOIN sessions_app_source source ON source.id = source_id
    WHERE path LIKE %s ORDER BY number
"""


def run(scratch, faults, seed):
    """Returns how much happened, by name."""
    with StandIn() as model, small_disk(scratch / "data") as can_fill:
        model.default = planted.answer(delay=0.3)
        with Hub(scratch, watch=True, **SETTINGS, **model.environment) as hub:
            with Workload(hub, seed) as work:
                names = [name for name in FAULTS if can_fill or name != "fill the disk"]
                struck = strike(hub, model, names, faults, random.Random(seed))
            wait_for(lambda: is_healthy(hub))
            check_nothing_runs_unwatched(hub, model)
            model.scripted.clear()
            model.default = planted.answer()
            check_logs(hub, work)
            check_ledgers(hub, work)
            before = snapshot(hub.sql)
            hub.run("rebuild")
            assert snapshot(hub.sql) == before
        wait_for(lambda: not processes_of(hub), 10)
    turns = sum(len(each.records) for each in (*work.watched, work.uploaded)) // 4
    done = {"turns": turns, "pins": len(work.pins), "events": len(work.events), "calls": len(model.calls)}
    return {**struck, **done}


def strike(hub, model, names, faults, chance):
    """Each kind comes once in a round. Most wait for the hub to recover, and the rest pile on."""
    struck = Counter()
    while struck.total() < faults:
        for name in chance.sample(names, len(names))[: faults - struck.total()]:
            if chance.random() < 0.7:
                wait_for(lambda: is_healthy(hub))
            time.sleep(chance.uniform(0.1, 1))
            wait_for(lambda name=name: FAULTS[name](hub, model))
            struck[name] += 1
    return struck


def is_healthy(hub):
    with suppress(httpx2.TransportError):
        return hub.owner.api.get("/healthz").is_success


def check_nothing_runs_unwatched(hub, model):
    busy = "SELECT FROM summaries_app_chunk WHERE state IN ('queued', 'running')"
    wait_for(lambda: not hub.sql("SELECT FROM summaries_app_viewer WHERE expires_at > now()"), 20)
    wait_for(lambda: not any(call.running for call in model.calls), 3)
    wait_for(lambda: not hub.sql(busy), 20)


def check_logs(hub, work):
    def stored(transcript):
        return b"".join(zstandard.decompress(data) for (data,) in hub.sql(SEGMENTS, f"%/{transcript.name}"))

    assert (work.errors, work.setbacks) == ([], [])
    for _ in range(2):  # The first may only learn where the hub stands.
        hub.owner.push(work.uploaded)
    for transcript in (work.uploaded, *work.watched):
        wait_for(lambda each=transcript: stored(each) == bytes(each), 90)
    keys = Counter(key for (key,) in hub.sql("SELECT idempotency_key FROM events_app_event"))
    assert work.pins and work.events
    assert {keys[key] for key in work.pins | work.events} == {1}


def check_ledgers(hub, work):
    """The stand-in reports each step that it is shown, so a whole ledger has each once, in order."""
    transcripts = {each.session_id: each for each in (work.uploaded, *work.watched)}
    for session in hub.owner.api.get("/api/sessions").json()["sessions"]:
        lease = f"/api/sessions/{session['id']}/summary/viewers/last"
        wait_for(lambda lease=lease: hub.owner.api.put(lease).json()["status"] == "ready", 120)
        timeline = hub.owner.api.put(lease).json()["ledger"]["timeline"]
        steps = range(0, len(transcripts.pop(session["sourceId"]).records), 4)
        assert [entry["text"] for entry in timeline] == [f"step {number}" for number in steps]
        hub.owner.api.delete(lease)
    assert not transcripts


def processes_of(hub):
    return [each for each in psutil.process_iter(["cwd"]) if str(hub.folder) in (each.info["cwd"] or "")]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--faults", type=int, default=240)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, number in sorted(run(Path(scratch), options.faults, options.seed).items()):
            print(f"{number:7,} {name}")
    print("Every check held.")
