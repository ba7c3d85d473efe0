"""Claude Code's subagents, forks and resumed sessions."""

from datetime import timedelta

import pytest

from sessions_app.models import Session
from tests.readers.shown import entries, spent, steps, story
from tests.transcripts.claude import Claude

either_order = pytest.mark.parametrize("order", [1, -1], ids=["in order", "reversed"])


def fan_out():
    """Two calls with one prompt, and the subagents that they started, in that order."""
    parent = Claude().prompt("Fan out")
    for call in ("first", "second"):
        parent.call("Task", {"prompt": "Look", "description": call, "subagent_type": "Explore"}, call_id=call)
    children = [
        Claude(parent.session_id, agent_id=name, start=parent.now + timedelta(seconds=delay)).prompt("Look")
        for delay, name in enumerate("ba")
    ]
    return parent, children


def attached(session):
    """The subagents' last words, by the call that each hangs from."""
    calls = {step.id: step.key for step in steps(session)}
    children = session.threads.filter(kind="subagent")
    return {calls[child.spawn_message_id]: entries(session, child.key)[-1].text for child in children}


@either_order
@pytest.mark.parametrize("path", ["/p/agent-{agent}.jsonl", "/p/{session}/subagents/agent-{agent}.jsonl"])
def test_subagent_files_with_one_prompt_pair_with_their_calls_in_order(owner, order, path):
    parent, children = fan_out()
    files = [
        (path.format(session=each.session_id, agent=each.agent_id), each.reply(each.agent_id))
        for each in children
    ]
    for name, transcript in [(parent.path, parent), *files][::order]:
        owner.send(name, bytes(transcript))
    session = Session.objects.get()
    assert attached(session) == {"first": "b", "second": "a"}
    assert story(session, "a") == ["brief: Look", "reply: a"]
    assert (spent(session).output_tokens, spent(session, "a").output_tokens) == (20, 10)


@either_order
@pytest.mark.parametrize("named_by", ["result", "sidecar"])
def test_a_named_link_beats_the_order_of_time(owner, order, named_by):
    parent, (b, a) = fan_out()
    if named_by == "result":
        parent.result("Seen.", call_id="first", toolUseResult={"agentId": "a"})
    hints = {"toolUseId": "first"} if named_by == "sidecar" else {}
    for transcript, its_hints in [(parent, {}), (b.reply("b"), {}), (a.reply("a"), hints)][::order]:
        session = owner.push(transcript, hints=its_hints)
    assert attached(session) == {"first": "a", "second": "b"}


@pytest.mark.parametrize("busy", [1, 120])
def test_subagents_inside_the_main_file_stay_apart_however_long_one_is_silent(owner, busy):
    parent, (slow, quick) = fan_out()

    def interleave(*children):
        for child in children:
            parent.records += [record | {"agentId": None} for record in child.records]
            child.records.clear()
        return owner.push(parent)

    for _ in range(busy):
        quick.shell("ls")
    interleave(slow, quick.reply("quick"))
    session = interleave(slow.reply("slow"))
    assert attached(session) == {"first": "slow", "second": "quick"}
    assert story(session) == ["prompt: Fan out", "tool: first", "tool: second"]


def test_the_compactors_run_is_a_utility_and_a_warm_up_is_nothing(owner):
    parent = Claude().prompt("one")
    owner.push(parent)
    owner.push(Claude(parent.session_id, agent_id="acompact-1").prompt("Summarise").reply("In short."))
    session = owner.push(Claude(parent.session_id, agent_id="w").prompt("Warmup").reply("Ready."))
    assert dict(session.threads.values_list("key", "kind")) == {"": "main", "acompact-1": "utility"}


def backgrounded(origin):
    fork = origin.fork()
    fork.records = [record | {"sessionKind": "bg"} for record in fork.records]
    return fork


def forked_by_the_sdk(origin):
    fork = origin.fork()
    for record in fork.records:
        record["forkedFrom"] = {"sessionId": origin.session_id, "messageUuid": record["uuid"]}
        record |= {name: record[name] and f"new-{record[name]}" for name in ("uuid", "parentUuid")}
    return fork.rewind_to(f"new-{fork.tail}")


def resumed_into_a_new_file(origin):
    fork = origin.fork()
    fork.records = [*origin.records]
    return fork


@either_order
@pytest.mark.parametrize("copy", [backgrounded, forked_by_the_sdk, resumed_into_a_new_file])
@pytest.mark.parametrize("origin_goes_on", [False, True])
def test_copied_history_belongs_to_its_origin(owner, order, copy, origin_goes_on):
    origin = Claude().prompt("one").edit("/srv/shop/a.py").reply("1")
    fork = copy(origin).prompt("two").reply("2")
    if origin_goes_on:
        origin.prompt("three")
    for transcript in [origin, fork][::order]:
        owner.push(transcript)
    first, second = (Session.objects.get(source_id=each.session_id) for each in (origin, fork))
    assert (first.origin_id, second.origin_id) == (None, first.id)
    assert [entry.replayed for entry in entries(second)] == [True, True, True, False, False]
    assert not any(entry.replayed for entry in entries(first))
    assert (spent(first).output_tokens, spent(second).output_tokens) == (20, 10)
    assert [len(each.threads.get().facts.files_changed) for each in (first, second)] == [1, 0]
