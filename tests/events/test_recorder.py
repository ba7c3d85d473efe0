import json
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from events_app.models import Event
from sessions_app.models import Session
from tests.events.ask import categories, events, items, message_id, notify, state, types
from tests.transcripts.claude import Claude

QUESTION = "Should I drop the old table?"


def started(ago=timedelta(minutes=5)):
    return Claude(start=datetime.now(UTC) - ago).prompt("Tidy the schema")


@pytest.mark.parametrize(
    ("fields", "event_type", "inbox", "expected_state"),
    [
        ({"status": "blocked"}, "blocked", [("BLOCKED", 20)], "needs_you"),
        ({"status": "stalled"}, "blocked", [("BLOCKED", 20)], "needs_you"),
        ({"status": "needs_decision"}, "needs_decision", [("QUESTION", 30)], "needs_you"),
        ({"status": "failed"}, "failed", [("ERROR", 35)], "failed"),
        ({"status": "needs_review"}, "needs_review", [("REVIEW", 40)], "needs_you"),
        ({"status": "done", "action": "Merge it"}, "completed", [("FINALE", 50)], "done"),
        ({"status": "done"}, "completed", [], "done"),
        ({"status": 7}, "progress", [], "done"),
    ],
)
def test_a_status_line_is_its_turns_one_status_event(owner, fields, event_type, inbox, expected_state):
    session = owner.push(started().reply(QUESTION + notify(summary="In short", **fields)))
    [event] = events(owner, session, eventType="notify")
    reply = message_id(session, 2)
    assert types(owner, session) == [event_type]
    assert event["idempotencyKey"] == f"session:{session.id}:message:{reply}:notify"
    assert (event["summary"], json.loads(event["payloadJson"])["messageId"]) == ("In short", reply)
    assert [(item["category"], item["priority"]) for item in items(owner)] == inbox
    assert session.state == expected_state


def test_a_status_line_counts_only_in_a_reply(owner):
    line = notify(status="blocked")
    session = owner.push(started().prompt(line).shell("cat notes", line).reply("Read."))
    assert types(owner, session) == ["completed"]


def test_a_bad_status_line_is_recorded_and_the_prose_decides(owner):
    session = owner.push(started().reply('Done.\nAGENT_NOTIFY_SUMMARY {"status":'))
    assert types(owner, session) == ["validation_error", "completed"]


def test_links_commits_and_pull_requests_are_recorded_once(owner):
    claude = Claude().prompt("See https://bot:hunter2@example.org:8443/a_(b).")
    claude.shell("git commit -m Fix", "[main 1a2b3c4] Fix https://example.org/not-prose")
    claude.shell("gh pr create", "https://github.com/acme/shop/pull/3").reply("Opened.")
    session = owner.push(claude)
    owner.push(claude, rewrite=True)
    [link] = events(owner, session, tab="links")
    assert json.loads(link["payloadJson"])["url"] == "https://example.org:8443/a_(b)"
    summaries = [event["summary"] for event in events(owner, session, tab="all")]
    assert summaries[1:] == ["Opened acme/shop#3", "Opened."]
    assert summaries[0].startswith("Committed 1a2b3c4 Fix")


def test_a_question_stays_through_slash_commands_and_resolves_when_answered(owner):
    claude = started(timedelta(days=3)).reply(f"I read it. {QUESTION}")
    owner.push(claude)
    session = owner.push(claude.prompt("<command-name>/cost</command-name>"))
    assert (session.state, session.headline) == ("needs_you", QUESTION)
    assert str(session.headline_message_id) == items(owner)[0]["messageId"] == message_id(session, 2)
    owner.push(claude.prompt("Yes"))
    assert [item["status"] for item in items(owner, activeOnly=False)] == ["resolved"]


@pytest.mark.parametrize(
    ("tool", "arguments", "category", "quote"),
    [
        ("AskUserQuestion", {"questions": [{"question": "Which port?"}]}, "QUESTION", "Which port?"),
        ("ExitPlanMode", {"plan": "Split the table"}, "APPROVAL", "Split the table"),
    ],
)
def test_a_tool_that_asks_needs_a_person_until_it_has_its_result(owner, tool, arguments, category, quote):
    claude = started().call(tool, arguments)
    asking = claude.call_id
    session = owner.push(claude.shell("ls"))
    [item] = items(owner)
    assert (item["category"], session.state) == (category, "needs_you")
    assert quote in item["summary"]
    session = owner.push(claude.result("Fine", call_id=asking))
    assert (items(owner), session.state) == ([], "working")


def test_a_turn_fails_on_an_api_error_or_its_own_last_test_run(owner):
    claude = started().api_error()
    assert owner.push(claude).state == "failed"
    session = owner.push(claude.prompt("Again").shell("pytest | tail", "2 failed").reply("All good."))
    assert (session.state, categories(owner)) == ("failed", ["ERROR"])
    assert "pytest | tail" in session.headline
    session = owner.push(claude.prompt("What is the time?").reply("Noon."))
    assert (session.state, items(owner), types(owner, session)) == (
        "done",
        [],
        ["failed", "failed", "completed"],
    )


def test_a_lesser_event_leaves_a_blocker_open_but_work_lifts_it(owner):
    claude = started().reply(notify(status="blocked", summary="No key"))
    owner.push(claude)
    owner.push(claude.reply(notify(status="needs_review")))
    [item] = items(owner)
    assert (item["category"], item["summary"], len(item["sourceEventIds"])) == ("BLOCKED", "No key", 2)
    owner.push(claude.shell("ls"))
    assert items(owner) == []


def test_answered_turns_and_old_history_ask_for_no_attention(owner):
    answered = owner.push(started().reply(QUESTION).prompt("Yes").reply("Dropped."))
    old = owner.push(started(timedelta(days=8)).reply(QUESTION))
    assert (types(owner, answered), types(owner, old)) == (
        ["needs_decision", "completed"],
        ["needs_decision"],
    )
    assert events(owner, attentionCandidate=True) == items(owner, activeOnly=False) == []
    assert old.state == "done"


@pytest.mark.parametrize("stop", ["end_turn", None])
@pytest.mark.parametrize("answered", [True, False])
def test_the_end_of_a_partial_upload_waits_for_the_rest(owner, stop, answered):
    claude = started().reply(QUESTION, stop=stop)
    session = owner.push(claude, at_end=False)
    assert events(owner, session) == []
    owner.push(claude.prompt("Yes") if answered else claude.add("system", subtype="informational"))
    assert [(each["eventType"], each["attentionCandidate"]) for each in events(owner, session)] == [
        ("needs_decision", not answered)
    ]


def test_a_reply_that_more_work_follows_does_not_end_its_turn(owner):
    session = owner.push(started().reply("Which file is it?", stop=None).shell("ls"))
    assert (types(owner, session), session.state) == ([], "working")


def test_the_headline_of_a_working_session_is_its_pending_call_or_plan_step(owner):
    claude = started().plan(read="completed", split_tables="in_progress").call("Bash", {"command": "make"})
    session = owner.push(claude)
    assert session.headline == "No result yet from Bash: make"
    assert abs(session.track.running_since - claude.now) < timedelta(milliseconds=1)
    session = owner.push(claude.result())
    assert (session.headline, session.track.running_since) == ("Step 2 of 2: split tables", None)


def test_silence_reads_as_stale_with_no_event_and_an_interrupt_as_done(owner):
    claude = started(timedelta(minutes=31)).call("Bash", {"command": "make"})
    assert owner.push(claude).state == "stale"
    assert owner.push(claude.prompt("[Request interrupted by user]")).state == "done"
    assert not Event.objects.exists()


def test_a_busy_subagent_keeps_the_session_working_and_gives_no_status_event(owner):
    claude = started().call("Agent", {"prompt": "Look"}).result("Launched").reply("It is running.")
    helper = Claude(claude.session_id, agent_id="a1").prompt("Look").shell("ls")
    owner.push(claude)
    assert owner.push(helper).state == "working"
    session = owner.push(helper.reply(QUESTION + notify(status="blocked")))
    assert (session.state, types(owner, session)) == ("done", ["completed"])


def test_a_subagent_that_hands_in_its_result_by_tool_is_no_longer_busy(owner):
    claude = started().call("Agent", {"prompt": "Look"}).result("Found it").reply("It is in the cache.")
    owner.push(claude)
    helper = Claude(claude.session_id, agent_id="a1").prompt("Look").call("StructuredOutput", {}).result()
    assert owner.push(helper).state == "done"


@pytest.mark.parametrize("fork_first", [False, True])
def test_replayed_history_is_listed_once_in_either_upload_order(owner, fork_first):
    origin = started().reply(f"See https://example.org. {QUESTION}")
    fork = origin.fork().prompt("No").reply("Kept.")
    for transcript in (fork, origin) if fork_first else (origin, fork):
        owner.push(transcript)
    forked = Session.objects.get(source_id=fork.session_id)
    assert [event["summary"] for event in events(owner, forked)] == ["Kept."]
    assert (len(events(owner, tab="links")), categories(owner), state(forked)) == (1, ["QUESTION"], "done")


def test_a_live_append_and_a_long_backfill_each_cost_a_fixed_number_of_queries(owner):
    def queries(transcript):
        with CaptureQueriesContext(connection) as captured:
            owner.push(transcript)
        return sum("events_app" in query["sql"] for query in captured)

    claude = started()
    for _ in range(30):
        claude.reply(f"See https://example.org. {QUESTION}").prompt("Yes")
    assert queries(claude) == 3
    assert queries(claude.shell("ls")) == 2
