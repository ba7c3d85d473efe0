import json
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st

from summaries_app.ledger import reconcile
from summaries_app.ledger.chunks import Span
from summaries_app.ledger.merge import Place, merge
from summaries_app.ledger.values import Extract, Section, Statement


def said(section, text, index):
    return Statement(Section(section), text, text, UUID(int=index))


def chunk(*statements, is_tail=False):
    indexes = [statement.message_id.int for statement in statements]
    return Span(min(indexes), max(indexes)), Extract(list(statements), is_tail=is_tail)


def ledger(*extracts, superseded=(), gone=()):
    places = {UUID(int=n): Place(n, None, n in superseded) for n in range(1, 100) if n not in gone}
    return merge(extracts, places)


def texts(items):
    return [item.text for item in items]


TEXTS = ["the disk is full", "Fixed: the disk", "the login fails", "login works", "add a cache"]
STATEMENTS = st.lists(
    st.tuples(st.sampled_from(Section), st.sampled_from(TEXTS), st.integers(1, 9)), max_size=6
)


@given(st.lists(st.tuples(STATEMENTS, st.booleans()), max_size=8), st.sets(st.integers(1, 80)), st.data())
def test_any_order_of_completion_gives_the_same_ledger(drawn, superseded, data):
    extracts = [
        (
            Span(10 * n + 1, 10 * n + 10),
            Extract([said(s, t, 10 * n + i) for s, t, i in each], is_tail=is_tail),
        )
        for n, (each, is_tail) in enumerate(drawn)
    ]
    shuffled = data.draw(st.permutations(extracts))
    whole = ledger(*extracts, superseded=superseded)
    assert ledger(*shuffled, superseded=superseded) == whole
    assert all(entry in whole.timeline for entry in ledger(*shuffled[1:], superseded=superseded).timeline)


@pytest.mark.parametrize(
    ("blocker", "result", "is_open"),
    [
        ("The migration fails on the orders table", "Fixed the orders table migration", False),
        ("Cannot reach the staging database", "The staging database connection is restored", False),
        ("The payment API key is missing", "The person provided the payment API key", False),
        ("Shard 2 is down", "Fixed: shard 2", False),
        ("Shard 2 of the search cluster is down", "Fixed: shard 3 of the search cluster", True),
        ("Staging database credentials are missing", "Fixed the production database credentials", True),
        ("The migration fails on the orders table", "Wrote tests for the orders table migration", True),
        ("The migration fails on the orders table", "The orders table migration is still not fixed", True),
        ("The payment API key is missing", "Fixed the footer", True),
    ],
)
def test_a_blocker_closes_only_on_a_later_result_that_plainly_fixes_it(blocker, result, is_open):
    assert (
        bool(ledger(chunk(said("blockers", blocker, 1)), chunk(said("done", result, 9))).blockers) == is_open
    )
    assert ledger(chunk(said("done", result, 1)), chunk(said("blockers", blocker, 9))).blockers


def test_the_latest_goal_now_and_plan_stand_and_finished_steps_leave_the_plan():
    merged = ledger(
        chunk(said("goal", "old", 1), said("now", "then", 2), said("plan", "old step", 2), is_tail=True),
        chunk(said("goal", "new", 3), said("plan", "Add the cache", 4), said("plan", "Write docs", 4)),
        chunk(said("done", "Added the cache", 5), said("now", "present", 6), is_tail=True),
    )
    assert (merged.goal.text, merged.now.text, texts(merged.plan)) == ("new", "present", ["Write docs"])


def test_a_superseded_branch_stays_in_the_timeline_but_neither_raises_nor_closes_anything():
    merged = ledger(
        chunk(said("goal", "kept", 1), said("blockers", "The disk is full", 1)),
        chunk(said("goal", "undone", 2), said("blockers", "No key", 2), said("plan", "Ask", 2)),
        chunk(said("done", "Fixed: the disk is full", 3), said("timeline", "Tried", 3)),
        superseded={2, 3},
    )
    assert (merged.goal.text, merged.plan, texts(merged.blockers)) == ("kept", [], ["The disk is full"])
    assert [(entry.text, entry.superseded) for entry in merged.timeline] == [("Tried", True)]


def test_a_message_that_is_no_longer_the_threads_own_supports_nothing():
    assert ledger(chunk(said("timeline", "Replayed", 1)), gone={1}).timeline == []


def test_the_reconciling_call_closes_only_what_it_pairs_with_a_later_item():
    extracts = [
        chunk(said("blockers", "Port 5432 refuses", 1), said("blockers", "No key", 2)),
        chunk(said("done", "Started PostgreSQL", 8), said("blockers", "No disk", 9)),
    ]
    question = reconcile.question(ledger(*extracts), newest_chunk_from=8, asked_through=0)
    pairs = [{"open": 1, "by": 3}, {"open": 2, "by": 1}, {"open": 2, "by": 40}, {"open": "2"}, None]
    extracts.append((Span(1, 9), question.read(json.dumps({"settled": pairs}))))
    assert texts(ledger(*extracts).blockers) == ["No key", "No disk"]
    assert len(ledger(*extracts, superseded={8}).blockers) == 3
    assert reconcile.question(ledger(*extracts), newest_chunk_from=8, asked_through=9) is None
