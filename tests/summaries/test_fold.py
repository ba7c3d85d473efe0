"""The fold, through HTTP, on a real worker."""

from dataclasses import replace
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import transaction
from django.utils import timezone

from sessions_app.models import Message, Passage, Session
from summaries_app import folding, purge, viewers
from summaries_app.models import Chunk, Fold, Spend, Viewer
from tests.hub import wait_for
from tests.standin import NONSENSE, RATE_LIMITED, SERVER_ERROR, TOO_LONG, Answer, error
from tests.summaries.planted import EMPTY, add_chunks, answer, long_session, steps
from tests.transcripts.claude import Claude

pytestmark = pytest.mark.usefixtures("worker")


@pytest.fixture(autouse=True)
def prompt_retries(monkeypatch):
    monkeypatch.setattr(folding, "FIRST_RETRY_SECONDS", 0)


def texts(items):
    return [item["text"] for item in items]


def all_closed(calls):
    return all(call.closed.wait(30) for call in calls)


def states():
    return set(Chunk.objects.values_list("state", flat=True))


def test_the_newest_chunk_is_in_the_first_wave_and_now_needs_no_other(reader, model):
    model.default = answer(hold=True)
    tab = reader(long_session(10))
    assert tab.open()["fold"]["totalChunks"] == 10
    wave = sorted(model.wait_for(4), key=lambda call: int(steps(call)[0].split()[1]))
    assert [steps(call) for call in wave] == [["step 7"], ["step 8"], ["step 9"], ["step 10"]]

    wave[0].release()
    assert tab.until(lambda summary: summary["ledger"])["ledger"]["now"] is None
    wave[-1].release()
    summary = tab.until(lambda summary: summary["ledger"]["now"])
    assert (summary["status"], summary["ledger"]["now"]["text"]) == ("folding", "step 10")
    assert summary["seen"] == {"cursor": 0, "partial": True, "throughMessageId": None}

    model.default = answer()
    summary = tab.until(lambda summary: model.release() or summary["status"] == "ready")
    assert texts(summary["ledger"]["timeline"]) == [f"step {number}" for number in range(1, 11)]
    assert (len(model.calls), model.most_at_once) == (10, 4)
    assert summary["coverage"]["models"] == ["stand-in"]
    assert summary["spent"]["calls"] == summary["fold"]["completedChunks"] == 10


def test_leaving_closes_the_running_calls_and_reopening_resends_no_finished_chunk(reader, model):
    model.script(answer(), answer())
    model.default = answer(hold=True)
    tab = reader(long_session(9))
    tab.open()
    calls = model.wait_for(6)
    tab.leave()
    assert all_closed(calls[2:])
    wait_for(lambda: states() == {"done", "waiting"})
    assert (tab.get()["status"], len(model.calls)) == ("behind", 6)

    model.default = answer()
    assert tab.settled()["status"] == "ready"
    sent = [step for call in calls[:2] + model.calls[6:] for step in steps(call)]
    assert sorted(sent) == [f"step {number}" for number in range(1, 10)]


def test_two_viewers_pay_once_and_one_leaving_does_not_stop_the_other(reader, model, teammate):
    model.default = answer(hold=True)
    first = reader(long_session(3))
    Session.objects.update(shared=True)
    second = replace(first, member=teammate)
    first.open()
    second.open()
    calls = model.wait_for(3)
    first.leave()
    assert not calls[0].closed.wait(0.6)
    model.release()
    assert second.settled()["status"] == "ready"
    assert len(model.calls) == 3


def test_a_lapsed_lease_aborts_the_call(reader, model):
    model.default = answer(hold=True)
    reader(long_session(1)).open()
    calls = model.wait_for(1)
    Viewer.objects.update(expires_at=timezone.now())
    assert all_closed(calls)
    viewers.sweep()
    assert not Viewer.objects.exists()


def test_a_dead_workers_chunk_is_taken_back_though_nobody_watches(reader):
    tab = reader(long_session(1))
    tab.settled()
    tab.leave()
    Chunk.objects.update(state="running", extract=None, ticket=uuid4(), overdue_at=timezone.now())
    viewers.sweep()
    assert states() == {"waiting"}
    assert tab.settled()["status"] == "ready"


def test_in_a_reloads_grace_the_running_call_goes_on_but_no_new_one_starts(reader, model, monkeypatch):
    monkeypatch.setenv("CATCHUP_MODEL_CONCURRENCY", "1")
    monkeypatch.setattr(viewers, "RELOAD_GRACE", timedelta(seconds=60))
    model.default = answer(hold=True)
    tab = reader(long_session(3))
    tab.open()
    [call] = model.wait_for(1)
    tab.leave("?reloading=true")
    assert not call.closed.wait(0.6)
    call.release()
    wait_for(lambda: tab.get()["ledger"])
    assert (states(), len(model.calls)) == ({"done"}, 1)


def test_while_a_viewer_stays_only_new_messages_are_sent_and_only_when_the_turn_ends(owner, reader, model):
    transcript = Claude().prompt("Start").reply("STEP: first.")
    tab = reader(transcript)
    before = tab.settled()
    owner.api.put(
        f"/api/sessions/{tab.session_id}/seen",
        {"messageId": before["seen"]["throughMessageId"]},
        format="json",
    )
    owner.push(transcript.prompt("More").shell("ls"))
    viewers.sweep()
    assert (tab.get()["fold"]["active"], Chunk.objects.count()) == (False, 1)

    owner.push(transcript.reply("STEP: second."))
    after = tab.until(lambda summary: summary["status"] == "ready")
    assert [steps(call) for call in model.calls] == [["first"], ["second"]]
    assert after["ledger"]["timeline"][:1] == before["ledger"]["timeline"]
    assert texts(after["sinceLastSeen"]) == ["second"]


def test_a_running_step_is_folded_only_once_it_has_its_result(owner, reader, model):
    transcript = Claude().prompt("Start").call("Bash", {"command": "make release"})
    tab = reader(transcript)
    assert tab.settled()["status"] == "ready"
    owner.push(transcript.result("Exit code 2\nno rule", failed=True).reply("It failed."))
    tab.until(lambda summary: summary["fold"]["completedChunks"] == 2)
    assert ["make release" in call.text for call in model.calls] == [False, True]
    assert "no rule" in model.calls[1].text


@pytest.mark.parametrize("bad", [NONSENSE, Answer({}), SERVER_ERROR], ids=["refusal", "empty", "error"])
def test_bad_replies_leave_the_last_good_ledger_and_a_gap_until_the_next_opening(owner, reader, model, bad):
    transcript = Claude().prompt("Start").reply("STEP: first.")
    tab = reader(transcript)
    good = tab.settled()["ledger"]
    model.default = bad
    owner.push(transcript.prompt("More").reply("STEP: second."))
    failed = tab.until(lambda summary: summary["status"] == "failed")
    assert (failed["ledger"], len(model.calls)) == (good, 1 + 4)
    assert "Messages 3 to 4" in failed["error"]

    model.default = answer()
    assert texts(replace(tab, key="another").settled()["ledger"]["timeline"]) == ["first", "second"]


def test_the_cursor_may_not_advance_over_a_gap(reader, model):
    model.default = lambda call: NONSENSE if steps(call) == ["step 2"] else answer()(call)
    summary = reader(long_session(3)).settled()
    assert texts(summary["sinceLastSeen"]) == ["step 1", "step 3"]
    assert [(gap["first"], gap["last"]) for gap in summary["fold"]["gaps"]] == [(3, 4)]
    assert summary["seen"]["partial"]
    assert summary["seen"]["throughMessageId"] == str(Message.objects.get(index=2).id)


def test_a_model_that_always_fails_is_given_up_on_and_a_refused_key_at_once(reader, model):
    model.default = NONSENSE
    assert reader(long_session(30)).settled()["status"] == "failed"
    assert Chunk.objects.count() < 15

    model.default = error(401, "Bad key.")
    summary = reader(Claude().prompt("Refused key").reply("ok")).settled()
    assert summary["status"] == "failed"
    assert sum("Refused key" in call.text for call in model.calls) == 1


def test_a_rate_limit_is_waited_out(reader, model):
    model.script(RATE_LIMITED)
    assert reader(long_session(1)).settled()["status"] == "ready"
    assert model.calls[1].at - model.calls[0].at >= 1


def test_a_chunk_too_large_for_the_model_is_halved_and_a_huge_prompt_arrives_whole(reader, model):
    model.default = lambda call: TOO_LONG if len(call.text) > 4000 else answer()(call)
    asked = " ".join(f"STEP: part {number}." for number in range(400))
    summary = reader(Claude().prompt(asked).reply("ok")).settled()
    assert summary["status"] == "ready"
    assert set(texts(summary["ledger"]["timeline"])) == {f"part {number}" for number in range(400)}


def test_invented_quotes_are_counted_and_never_stored(reader, model):
    model.default = Answer({**EMPTY, "done": [{"text": "Shipped", "quote": "we shipped it", "message": 2}]})
    summary = reader(long_session(1)).settled()
    assert (summary["ledger"]["done"], summary["coverage"]["droppedItems"]) == ([], 1)
    assert Chunk.objects.get().extract.statements == []


@pytest.mark.parametrize(
    ("reconciled", "still_open"),
    [
        (Answer({"settled": [{"open": 2, "by": 4}]}), ["no signing key"]),
        (Answer(EMPTY), ["port 5432 refuses", "no signing key"]),
        (SERVER_ERROR, ["port 5432 refuses", "no signing key"]),
    ],
    ids=["usable", "unusable", "failed"],
)
def test_a_blocker_fixed_later_closes_and_one_never_fixed_stays(reader, model, reconciled, still_open):
    model.default = lambda call: reconciled if "settled" in call.schema["properties"] else answer()(call)
    early = "BLOCKER: the disk is full. BLOCKER: port 5432 refuses."
    late = ["DONE: Fixed the full disk. DONE: Started PostgreSQL.", "STEP: tidied."]
    transcript = add_chunks(Claude(), "BLOCKER: no signing key.", early, *late)
    summary = reader(transcript).settled()
    assert (summary["status"], sorted(texts(summary["ledger"]["blockers"]))) == ("ready", sorted(still_open))
    assert len(model.calls) == 4 + 1


def test_a_ledger_item_that_claims_passing_tests_carries_the_doubt(reader):
    transcript = (
        Claude().prompt("Fix").shell("pytest", "1 failed", exit_code=1).reply("DONE: All tests pass.")
    )
    [item] = reader(transcript).settled()["ledger"]["done"]
    assert [(doubt["reason"], doubt["index"]) for doubt in item["doubts"]] == [("failed", 2)]


def test_a_rewind_updates_the_ledger_with_no_viewer_and_no_call(owner, reader, model):
    transcript = Claude().prompt("Start").reply("STEP: kept.")
    fork = transcript.tail
    tab = reader(transcript.prompt("Try it").reply("STEP: tried. BLOCKER: no key."))
    assert texts(tab.settled()["ledger"]["blockers"]) == ["no key"]
    tab.leave()
    owner.push(transcript.rewind_to(fork).prompt("Another way").reply("ok"))
    ledger = tab.get()["ledger"]
    assert [(entry["text"], entry["superseded"]) for entry in ledger["timeline"]] == [
        ("kept", False),
        ("tried", True),
    ]
    assert (ledger["blockers"], len(model.calls)) == ([], 1)
    assert set(Passage.objects.filter(sort="ledger").values_list("text", flat=True)) == {"kept", "tried"}


def test_a_fork_folds_only_its_own_work_and_a_new_session_starts_empty(reader, model):
    origin = Claude().prompt("Start").reply("STEP: inherited.")
    reader(origin).settled()
    summary = reader(origin.fork().prompt("Branch").reply("STEP: its own.")).settled()
    assert (summary["status"], texts(summary["ledger"]["timeline"])) == ("ready", ["its own"])
    assert steps(model.calls[-1]) == ["its own"]
    assert reader(Claude(cwd=origin.cwd).prompt("New")).get()["ledger"] is None


def test_a_subagent_is_summarised_by_itself_with_its_brief_as_a_record(owner, reader, model):
    main = Claude().prompt("Start").reply("STEP: main.")
    tab = reader(main)
    session = owner.push(
        Claude(main.session_id, agent_id="a1").prompt("Review task 5").reply("STEP: reviewed.")
    )
    helper = replace(tab, query=f"?thread={session.threads.get(kind='subagent').id}")
    assert texts(helper.settled()["ledger"]["timeline"]) == ["reviewed"]
    assert "[#1 brief to the agent] Review task 5" in model.calls[0].text
    assert tab.get()["ledger"] is None


def test_written_again_the_old_ledger_stays_until_the_new_one_is_whole(owner, reader, model, monkeypatch):
    tab = reader(long_session(2))
    old = tab.settled()["ledger"]
    monkeypatch.setenv("CATCHUP_MODEL", "stand-in-large")
    entry = {"text": "anew", "quote": "STEP: step", "message": 0, "kind": "work"}
    model.default = Answer({**EMPTY, "timeline": [entry]}, hold=True)
    owner.api.post(f"{tab.url}/rewrite")
    model.wait_for(4)[2].release()
    partial = tab.until(lambda summary: summary["fold"]["completedChunks"] == 1)
    assert (partial["status"], partial["ledger"], partial["coverage"]["models"]) == (
        "folding",
        old,
        ["stand-in"],
    )

    model.release()
    new = tab.settled()
    assert (texts(new["ledger"]["timeline"]), new["coverage"]["models"]) == (["anew"] * 2, ["stand-in-large"])
    assert Chunk.objects.count() == 2


@pytest.mark.parametrize("whose", ["HUB", "PERSON"])
def test_the_daily_budget_holds_under_parallel_chunks(reader, model, monkeypatch, whose):
    monkeypatch.setenv(f"CATCHUP_BUDGET_{whose}_TOKENS", "13000")
    model.default = answer(delay=0.3, input_tokens=1500, output_tokens=3000)
    summary = reader(long_session(8).edit("cart.py")).settled()
    assert summary["status"] == "failed"
    assert "daily budget of 13,000 tokens" in summary["error"]
    assert summary["facts"]["filesChanged"]
    assert (len(model.calls), Spend.objects.total().unpriced_tokens) == (2, 9000)


def test_a_model_with_a_known_price_is_held_to_the_budget_in_dollars(reader, model, monkeypatch):
    monkeypatch.setenv("CATCHUP_MODEL", "gpt-4o")
    monkeypatch.setenv("CATCHUP_BUDGET_PERSON_USD", "0.1")
    model.default = answer(input_tokens=1000, output_tokens=3000)
    summary = reader(long_session(8)).settled()
    assert "$0.10" in summary["error"]
    assert summary["spent"]["costUsd"] == pytest.approx(2 * 0.0325)


def test_a_purge_aborts_the_call_and_leaves_no_text(reader, model):
    model.script(answer(), answer(hold=True))
    tab = reader(long_session(2))
    tab.until(lambda summary: summary["ledger"])
    held = model.wait_for(2)[1:]
    with transaction.atomic():
        purge.purge(Session.objects.get())
    assert all_closed(held)
    assert not any(table.objects.exists() for table in (Fold, Chunk, Viewer))
