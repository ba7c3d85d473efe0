"""Scores the whole reading of a turn, from its test runs and last reply to whether it needs a person."""

import tomllib
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

import pytest

from events_app.reading import endings
from events_app.reading.memory import Memory
from events_app.reading.signals import Signals
from events_app.reading.turns import Turns
from tests.events.steps import numbered, prompt, reply, shell

RUNS = {
    "red": ("pytest", "1 failed, 4 passed", 1),
    "hidden red": ("pytest | tail -3", "1 failed, 4 passed", 0),
    "green": ("pytest", "5 passed", 0),
}


def raises_an_item(ending):
    turns = Turns(Memory(), Signals(uuid4(), uuid4(), True, datetime.now(UTC)), [])
    runs = [shell(*RUNS[run]) for run in ending.get("runs", [])]
    for entry in numbered(prompt("Go on"), *runs, reply(ending["reply"])):
        turns.read(entry)
    turns.finish(at_end=True)
    return bool(turns.open)


# The aim is 95%. The held-out floor is its measured score, which guards it without inviting tuning on it.
@pytest.mark.parametrize(("name", "floor"), [("tuning", 0.95), ("held_out", 0.9)])
def test_endings_that_need_a_person_raise_an_item_and_others_do_not(name, floor):
    labelled = tomllib.loads((Path(__file__).parent / "endings" / f"{name}.toml").read_text())
    needy, others = labelled["needs_person"], labelled["others"]
    raised, false_alarms = sum(map(raises_an_item, needy)), sum(map(raises_an_item, others))
    print(f"{name}: raised {raised} of {len(needy)}; false alarms {false_alarms} of {len(others)}")
    assert raised >= floor * len(needy)
    assert false_alarms <= 0.05 * len(others)


@pytest.mark.parametrize(
    ("text", "event_type", "quote"),
    [
        ("I read it all.\n\n**Keep `v1`, or drop it?**", "needs_decision", "Keep `v1`, or drop it?"),
        ("Tried twice. I'm stuck on the proxy. Sorry.", "blocked", "I'm stuck on the proxy."),
        ("The draft is ready for your review.", "needs_review", "The draft is ready for your review."),
        ("## Done\n- Added [docs](https://example.org)\n- Ran it", "completed", "Added docs; Ran it"),
        ("Perfect! Let me summarize:\n\nThe cache is warm.", "completed", "The cache is warm."),
        ("Done!", "completed", "Done!"),
        (
            "A retry is safe now, and all 412 tests pass. Should I refund the 14 orders, or export them?",
            "needs_decision",
            "Should I refund the 14 orders, or export them?",
        ),
    ],
)
def test_an_ending_is_quoted_as_plain_text(text, event_type, quote):
    assert endings.judge(text) == (event_type, quote)
