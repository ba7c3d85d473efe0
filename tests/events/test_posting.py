import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.cast import Member
from tests.events.ask import categories, events, items, post, share, state
from tests.transcripts.claude import Claude


def ms(time):
    return round(time.timestamp() * 1000)


def approval(owner, claude, *, at=None):
    """As a hook reports it, just after the transcript's last line."""
    ts = ms(at or claude.now + timedelta(milliseconds=10))
    return post(owner, claude, "approval_requested", ts=ts, payload={"toolName": "Bash"}).json()["event"]


def test_a_repeat_returns_the_first_event_and_has_no_second_effect(owner):
    claude = Claude().prompt("Ship it")
    first = post(owner, claude, "failed", idempotencyKey="ci-1")
    again = post(owner, claude, "blocked", idempotencyKey="ci-1", summary="Different")
    assert (first.status_code, again.status_code, again.json()) == (201, 200, first.json())
    assert categories(owner) == ["ERROR"]
    assert first.json()["event"]["relatedSessionId"] == str(owner.push(claude).id)


def test_keys_are_scoped_to_their_poster(owner, teammate):
    for member in (owner, teammate):
        assert post(member, Claude(), "deployed", idempotencyKey="run-1").status_code == 201
    assert len(events(owner)) == len(events(teammate)) == 1


@pytest.mark.parametrize(
    "body",
    [
        {"eventType": "operator_pin"},
        {"eventType": "link_seen"},
        {"eventType": "inbox_action"},
        {"eventType": "attention_resolved"},
        {"idempotencyKey": "session:1:message:2:notify"},
        {"payload": {"messageId": "1"}},
        {"payload": {"note": "\0"}},
        {"payload": {"action": 1}},
        {"summary": "\0"},
        {"ts": 10**30},
        {"ts": 5},
    ],
)
def test_the_hubs_own_names_and_bad_values_are_refused_by_field(owner, body):
    response = post(owner, Claude(), "progress", **body)
    assert (response.status_code, [*response.json()["error"]["fields"]]) == (400, [*body])


def test_nobody_posts_into_another_persons_session(owner, teammate):
    session = owner.push(Claude().prompt("Mine"))
    assert post(teammate, None, "failed", relatedSessionId=session.id).status_code == 404
    assert post(teammate, None, "failed", relatedSessionId=share(session).id).status_code == 403
    assert events(owner) == []


def test_an_upload_only_token_may_post_but_not_read(owner):
    collector = Member.on_new_device(owner.person, "server", upload_only=True)
    assert post(collector, Claude(), "session_ended").status_code == 201
    assert collector.api.get("/api/system-events").status_code == 403


def test_posted_text_is_masked(owner):
    url = "postgres://shop:hunter2hunter2@db/shop"
    event = post(owner, Claude(), "failed", summary=url, payload={"log": url}).json()["event"]
    assert "hunter2" not in json.dumps(event)


def test_a_ci_failure_outlasts_the_agents_work_but_not_the_next_prompt(owner):
    claude = Claude().prompt("Ship it")
    owner.push(claude)
    post(owner, claude, "failed")
    owner.push(claude.shell("ls").reply("Done."))
    assert categories(owner) == ["ERROR"]
    owner.push(claude.prompt("CI failed, fix it"))
    assert items(owner) == []


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("uploaded", ["nothing", "prompt", "call"])
def test_an_approval_outlasts_its_call_and_clears_on_the_result(owner, uploaded, timed):
    claude = Claude().prompt("Clean up")
    if uploaded == "call":
        claude.call("Bash", {"command": "rm -r build"})
    if uploaded != "nothing":
        owner.push(claude)
    approval(owner, claude) if timed else post(owner, claude, "approval_requested")
    if uploaded != "call":
        claude.reply("Removing it.", stop="tool_use").call("Bash", {"command": "rm -r build"})
    session = owner.push(claude)
    assert (categories(owner), state(session)) == (["APPROVAL"], "needs_you")
    claude.now = datetime.now(UTC)
    owner.push(claude.result().call("Bash", {"command": "make"}))
    assert (items(owner), state(session)) == ([], "working")


def test_another_calls_result_does_not_clear_an_approval(owner):
    claude = Claude().prompt("Clean up").call("Read", {"file_path": "a"})
    reading = claude.call_id
    approval(owner, claude.call("Bash", {"command": "rm a"}))
    owner.push(claude.result(call_id=reading))
    assert categories(owner) == ["APPROVAL"]
    owner.push(claude.prompt("[Request interrupted by user for tool use]"))
    assert items(owner) == []


@pytest.mark.parametrize("report_first", [False, True])
def test_a_late_report_leaves_no_stuck_approval(owner, report_first):
    claude = Claude().prompt("Clean up").call("Bash", {"command": "rm -r build"})
    asked = claude.now + timedelta(milliseconds=10)
    claude.result().call("Bash", {"command": "make"})
    if not report_first:
        owner.push(claude)
    assert approval(owner, claude, at=asked)["attentionCandidate"] == report_first
    assert (owner.push(claude).state, items(owner)) == ("working", [])


def test_an_approval_for_the_question_tool_leaves_the_question_in_front(owner):
    claude = Claude().prompt("Go").call("AskUserQuestion", {"questions": [{"question": "Which port?"}]})
    approval(owner, claude)
    owner.push(claude)
    assert categories(owner) == ["QUESTION"]


def test_an_exit_ends_the_turn_and_its_approval_until_the_session_resumes(owner):
    claude = Claude().prompt("Clean up").call("Bash", {"command": "rm -r build"})
    session = owner.push(claude)
    approval(owner, claude)
    post(owner, claude, "session_ended", ts=ms(claude.now) + 20)
    assert (state(session), items(owner)) == ("done", [])
    assert owner.push(claude.prompt("Carry on")).state == "working"
