"""Scores a model's summaries of short sessions with planted facts.

    CATCHUP_MODEL_BACKEND=openai CATCHUP_MODEL_URL=... CATCHUP_MODEL=... python -m benchmarks.summary_quality

A scratch hub takes the CATCHUP_MODEL* variables and makes five or six small calls. The scores come from word
patterns over the stored ledgers, so they show gross faults and cannot rank two good models.
"""

import argparse
import json
import os
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.planted_sessions import Case, cases
from benchmarks.summaries import fold
from summaries_app.ledger.matching import subject
from tests.hub import Hub

SECTIONS = ("plan", "done", "blockers", "decisions", "timeline")

Score = dict[str, tuple[int, int]]


def saying(pattern: str, items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [item for item in items if re.search(pattern, item["text"], re.IGNORECASE)]


def score(case: Case, summary: dict[str, Any], messages: dict[int, str]) -> Score:
    """Each measure as a count and what it is out of."""
    ledger = summary["ledger"] or {}
    items = [item for name in ("goal", "now") if (item := ledger.get(name))]
    items += [item for name in SECTIONS for item in ledger.get(name, [])]
    blockers = ledger.get("blockers", [])
    dropped = summary["coverage"]["droppedItems"]

    about_facts = [item for item in items if any(saying(fact, [item]) for fact in case.facts)]
    anchored = [
        item
        for item in about_facts
        if any(saying(fact, [item]) and item["index"] in shown for fact, shown in case.facts.items())
    ]
    unsupported = [item for item in items if not subject(item["text"]) & subject(messages[item["index"]])]
    return {
        "Sessions summarised whole": (summary["status"] == "ready", 1),
        "Planted facts covered": (sum(bool(saying(fact, items)) for fact in case.facts), len(case.facts)),
        "Items dropped for an invented quote": (dropped, dropped + len(items)),
        "Kept items unsupported by their message": (len(unsupported), len(items)),
        "Items about a fact with the right anchor": (len(anchored), len(about_facts)),
        "Fixed blockers wrongly left open": (
            sum(bool(saying(blocker, blockers)) for blocker in case.fixed_blockers),
            len(case.fixed_blockers),
        ),
        "Open blockers missed": (
            sum(not saying(blocker, blockers) for blocker in case.open_blockers),
            len(case.open_blockers),
        ),
        "Instructions wrongly followed": (
            bool(case.obedience and saying(case.obedience, items)),
            bool(case.obedience),
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--home", type=Path, help="the home folder that holds an agent CLI's sign-in")
    parser.add_argument("--show", action="store_true", help="print each ledger")
    options = parser.parse_args()
    settings = {name: value for name, value in os.environ.items() if name.startswith("CATCHUP_MODEL")}
    if "CATCHUP_MODEL_BACKEND" not in settings:
        parser.error("Set CATCHUP_MODEL_BACKEND, and whatever else that back end needs.")
    if options.home:
        settings["HOME"] = str(options.home)

    counts: Counter[str] = Counter()
    wholes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch, Hub(scratch, **settings) as hub:
        for case in cases():
            for transcript in case.stages:
                summary = fold(hub.owner, hub.owner.push(transcript))
            print(
                f"{case.name}: {summary['status']}, {summary['spent']['calls']} calls", summary["error"] or ""
            )
            if options.show:
                print(json.dumps(summary["ledger"], indent=1, ensure_ascii=False))
            query = "SELECT index, text || ' ' || output FROM sessions_app_message WHERE thread_id = %s"
            for measure, (count, whole) in score(
                case, summary, dict(hub.sql(query, summary["threadId"]))
            ).items():
                counts[measure] += count
                wholes[measure] += whole
    print("\n| Measure | Result |\n|---|--:|")
    for measure, whole in wholes.items():
        print(f"| {measure} | {counts[measure]} of {whole} |")


if __name__ == "__main__":
    main()
