import json

import pytest

from sessions_app.readers.codex import CodexReader
from sessions_app.transcript.values import Action, Status
from tests.readers.shown import entries, spent, steps, story
from tests.transcripts.codex import Codex


def test_the_oldest_rollouts_have_no_events_times_or_usage(owner):
    rollout = (
        Codex(generation="unwrapped").prompt("yes").shell("make", "no rule", exit_code=2).reply("Broken.")
    )
    session = owner.push(rollout.prompt("yes"))
    assert story(session) == ["prompt: yes", "tool: make", "reply: Broken.", "prompt: yes"]
    assert steps(session)[0].tool.exit_code == 2
    assert (session.cwd, spent(session).input_tokens) == ("/srv/shop", None)


def test_an_unchanged_total_is_counted_once_and_a_fall_is_a_new_baseline(owner):
    rollout = Codex().prompt("one").reply("1").event("token_count", info=None)
    rollout.event("token_count", info={"total_token_usage": rollout.total, "last_token_usage": rollout.total})
    rollout.prompt("two").reply("2").total = dict.fromkeys(rollout.total, 0)
    usage = spent(owner.push(rollout.prompt("three").reply("3")))
    assert (usage.requests, usage.input_tokens, usage.output_tokens) == (3, 300, 30)


def test_tokens_reported_before_their_reply_belong_to_it(owner):
    rollout = Codex().event("user_message", message="Go")
    for number in (1, 2):
        rollout.add("turn_context", {"model": "gpt-5"}).tokens(output=number)
        rollout.item("message", role="assistant", content=str(number))
    session = owner.push(rollout)
    tokens = dict(session.threads.get().requests.values_list("key", "output_tokens"))
    assert [tokens[reply.request] for reply in entries(session)[1:]] == [1, 2]


def test_injected_text_of_an_unknown_kind_is_no_prompt(owner):
    rollout = Codex().event("task_started", turn_id="first-turn").said("<novel_context>x</novel_context>")
    rollout.said("Open files: a.py\n## My request for Codex:\nFix it").event("user_message", message="Fix it")
    assert story(owner.push(rollout.said("Warning: too many processes"))) == ["prompt: Fix it"]


def test_a_shell_escape_is_a_command(owner):
    escape = (
        "<user_shell_command>\n<command>\nls\n</command>\n<result>\na.py\n</result>\n</user_shell_command>"
    )
    assert story(owner.push(Codex().said(escape))) == ["command: !ls", "notice: a.py"]


def test_a_fork_knows_its_replay_without_its_parent(owner):
    session = owner.push(Codex().prompt("one").reply("1").fork().prompt("two").reply("2"))
    assert [entry.replayed for entry in entries(session)] == [True, True, False, False]
    assert spent(session).total_tokens == 110


def test_a_fork_that_points_at_its_history_counts_only_its_own_tokens(owner):
    origin = Codex().prompt("one").reply("1")
    fork = Codex(start=origin.now, meta={"history_base": {"thread_id": origin.session_id}})
    fork.total = origin.total
    assert spent(owner.push(fork.prompt("two").reply("2"))).total_tokens == 110


@pytest.mark.parametrize("child_first", [False, True])
def test_a_subagent_is_a_thread_at_its_spawning_call_without_the_replay(owner, child_first):
    parent = Codex().prompt("Delegate").call("spawn_agent", {"message": "Count the words"})
    child = parent.subagent().prompt("Count the words").reply("Ten.")
    parent.result(json.dumps({"agent_id": child.session_id}))
    session, same = map(owner.push, [child, parent] if child_first else [parent, child])
    thread = session.threads.get(key=child.session_id)
    assert session == same
    assert (thread.kind, thread.spawn_message_id) == ("subagent", steps(session)[0].id)
    assert story(session, thread.key) == ["brief: Count the words", "reply: Ten."]
    assert spent(session, thread.key).total_tokens == 110


def test_the_collector_finds_a_grandchilds_session_and_a_title(tmp_path):
    root = Codex()
    child = root.subagent()
    for rollout in (root, child, grandchild := child.subagent(depth=2)):
        path = rollout.save(tmp_path / "sessions")
    assert CodexReader.find_hints(path, grandchild.records)["root"] == root.session_id
    (tmp_path / "session_index.jsonl").write_text(
        json.dumps({"id": root.session_id, "thread_name": "Checkout"})
    )
    assert CodexReader.find_hints(root.save(tmp_path / "sessions"), root.records)["title"] == "Checkout"


def test_a_command_that_outlives_its_call_ends_when_its_process_does(owner):
    rollout = Codex().prompt("Test").call("exec_command", {"cmd": "pytest"})
    session = owner.push(rollout.result("Chunk ID: 1\nProcess running with session ID 7\nOutput:\n.."))
    assert steps(session)[0].tool.status == Status.RUNNING
    rollout.call("write_stdin", {"session_id": 7, "chars": ""})
    test, _ = steps(owner.push(rollout.result("Chunk ID: 2\nProcess exited with code 1\nOutput:\n1 failed")))
    assert (test.tool.status, test.tool.exit_code, test.output) == (Status.FAILED, 1, "1 failed")


def test_an_interrupt_ends_the_calls_under_way(owner):
    session = owner.push(
        Codex().prompt("Wait").call("exec_command", {"cmd": "sleep 99"}).event("turn_aborted")
    )
    assert steps(session)[0].tool.status == Status.REFUSED
    assert entries(session)[-1].kind == "interrupt"


def test_a_plan_awaits_approval_until_the_next_prompt(owner):
    rollout = Codex().prompt("Plan it").event("item_completed", item={"type": "Plan", "text": "1. Do it"})
    [plan] = steps(owner.push(rollout))
    assert (plan.tool.action, plan.tool.status, plan.body) == (Action.PROPOSE, Status.RUNNING, "1. Do it")
    assert steps(owner.push(rollout.prompt("Go ahead")))[0].tool.status == Status.OK


def test_thinking_goes_with_the_next_step(owner):
    rollout = Codex().prompt("Go").item("reasoning", summary=[{"text": "Look first."}])
    owner.push(rollout)
    assert [entry.thinking for entry in entries(owner.push(rollout.shell("ls").reply("Ok.")))] == [
        "",
        "Look first.",
        "",
    ]


def test_a_patch_names_every_file_it_touches(owner):
    patch = (
        "*** Begin Patch\n*** Add File: a\n+1\n*** Update File: b\n*** Move to: c\n@@\n-2\n+3\n*** End Patch"
    )
    [step] = steps(owner.push(Codex().prompt("Go").call("shell", {"command": ["apply_patch", patch]})))
    assert step.tool.paths == ["a", "b", "c"]
    assert step.body == "--- /dev/null\n+++ a\n@@\n+1\n--- b\n+++ c\n@@\n-2\n+3"
