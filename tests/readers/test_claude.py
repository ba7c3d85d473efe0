import json

import pytest

from sessions_app.readers.claude import ClaudeReader
from sessions_app.transcript.values import Compaction, Kind, Status
from tests.readers.samples import chat
from tests.readers.shown import entries, spent, steps, story
from tests.transcripts.claude import Claude


def started():
    return Claude().prompt("one").reply("1")


@pytest.mark.parametrize("extra", [{}, {"requestId": "req_1"}])
def test_the_lines_of_one_reply_are_one_reply_with_the_largest_usage(owner, extra):
    claude = Claude().prompt("Think").block({"type": "thinking", "thinking": "Hm."}, id="m", output_tokens=9)
    owner.push(claude.reply("First.", id="m", stop=None, output_tokens=9, **extra))
    session = owner.push(claude.reply("Second.", id="m", output_tokens=159, **extra))
    _, reply = entries(session)
    assert (reply.text, reply.thinking, reply.detail.ends_turn) == ("First.\n\nSecond.", "Hm.", True)
    assert (spent(session).requests, spent(session).output_tokens) == (1, 159)


def test_parallel_calls_branch_without_rewinding(owner):
    claude = Claude().prompt("Look").call("Bash", {"command": "ls"}, call_id="a", id="m")
    first = claude.tail
    second = claude.call("Bash", {"command": "pwd"}, call_id="b", id="m").tail
    claude.add("progress", parentUuid=first, data={"type": "bash_progress"})
    claude.result("/srv", call_id="b", parentUuid=second).result("a.py", call_id="a", parentUuid=first)
    session = owner.push(claude.reply("Seen.").prompt("Thanks"))
    assert story(session) == ["prompt: Look", "tool: ls", "tool: pwd", "reply: Seen.", "prompt: Thanks"]
    assert [step.output for step in steps(session)] == ["a.py", "/srv"]


def test_a_rewind_is_found_past_records_that_are_not_messages(owner):
    claude = started()
    point = claude.tail
    claude.add("system", subtype="turn_duration").prompt("two").reply("2")
    session = owner.push(claude.rewind_to(point).add("attachment", attachment={}).prompt("three"))
    assert story(session)[2:] == ["[prompt: two]", "[reply: 2]", "prompt: three"]


def test_going_back_to_a_dropped_branch_restores_it(owner):
    claude = started()
    point = claude.tail
    dropped = claude.prompt("two").reply("2").tail
    owner.push(claude.rewind_to(point).prompt("three").reply("3"))
    session = owner.push(claude.rewind_to(dropped).prompt("four"))
    assert story(session)[2:] == ["prompt: two", "reply: 2", "[prompt: three]", "[reply: 3]", "prompt: four"]


def test_the_plan_stops_relying_on_a_dropped_branch(owner):
    claude = Claude().prompt("one").plan(keep="pending").reply("1")
    point = claude.tail
    owner.push(claude.prompt("two").plan(drop="pending").reply("2"))
    session = owner.push(claude.rewind_to(point).prompt("three"))
    assert [step.text for step in session.threads.get().facts.plan.steps] == ["keep"]


def test_local_commands_that_share_a_parent_are_no_rewind(owner):
    claude = started()
    point = claude.tail
    claude.prompt("<command-name>/status</command-name>").rewind_to(point).prompt(
        "<bash-input>ls</bash-input>"
    )
    session = owner.push(claude.rewind_to(point).prompt("two"))
    assert story(session)[2:] == ["command: /status", "command: !ls", "prompt: two"]


@pytest.mark.parametrize("turns", [3, 60])
def test_history_written_again_under_new_uuids_is_shown_once(owner, turns):
    claude = chat(started(), turns)
    before = story(owner.push(claude))
    first, *rest = claude.records[2:]
    claude.write(first | {"uuid": f"again-{first['uuid']}"})
    for record in rest:
        claude.write(record | {name: f"again-{record[name]}" for name in ("uuid", "parentUuid")})
    session = owner.push(claude.rewind_to(f"again-{claude.tail}").prompt("Go on"))
    assert story(session) == [*before, "prompt: Go on"]


def test_missing_and_circular_parents_lose_nothing(owner):
    claude = started().prompt("two", parentUuid="gone").reply("2", uuid="a", parentUuid="b")
    session = owner.push(claude.prompt("three", uuid="b", parentUuid="a"))
    assert story(session)[2:] == ["prompt: two", "reply: 2", "prompt: three"]


def test_a_compaction_has_its_figures_and_the_command_written_after_it(owner):
    claude = started()
    point = claude.tail
    claude.compact("In short.").prompt("<command-name>/compact</command-name>", parentUuid=point)
    session = owner.push(claude.prompt("two"))
    assert story(session)[2:] == [
        "compaction: ",
        "continuation: In short.",
        "command: /compact",
        "prompt: two",
    ]
    assert entries(session)[2].detail.compaction == Compaction("rewrite", "auto", None, None, 150_000, 9000)


@pytest.mark.parametrize(
    ("text", "fields", "shown"),
    [
        ("Caveat: do not answer", {"isMeta": True}, []),
        ("<system-reminder>Hush</system-reminder>", {}, []),
        ("<ide_selection>x</ide_selection> Fix <system-reminder>y</system-reminder>", {}, ["prompt: Fix"]),
        ("What is <system-reminder> for?", {}, ["prompt: What is <system-reminder> for?"]),
        ("<command-args>it</command-args><command-name>/fix</command-name>", {}, ["command: /fix it"]),
        ("<local-command-stdout>\x1b[1mSet\x1b[22m</local-command-stdout>", {}, ["notice: Set"]),
        ("<bash-stdout>a.py</bash-stdout><bash-stderr></bash-stderr>", {}, ["notice: a.py"]),
        ("[Request interrupted by user]", {}, ["interrupt: Request interrupted by user"]),
        ("Wake up", {"promptSource": "system"}, ["notice: Wake up"]),
        ("A job ended", {"origin": {"kind": "task-notification"}}, ["notice: A job ended"]),
    ],
)
def test_only_what_a_person_typed_is_theirs(owner, text, fields, shown):
    assert story(owner.push(started().prompt(text, **fields)))[2:] == shown


def test_a_prompt_typed_mid_turn_is_shown_once(owner):
    claude = Claude().prompt("one").shell("ls")
    for operation in ("enqueue", "remove"):
        claude.write({"type": "queue-operation", "operation": operation, "content": "Wait"})
    claude.add("attachment", attachment={"type": "queued_command", "prompt": "Wait", "commandMode": "prompt"})
    assert story(owner.push(claude)) == ["prompt: one", "tool: ls", "prompt: Wait"]


def test_filler_that_the_cli_made_up_is_neither_a_reply_nor_a_model(owner):
    claude = started()
    claude.model = "<synthetic>"
    session = owner.push(claude.reply("No response requested."))
    assert (len(story(session)), spent(session).requests) == (2, 1)


def test_a_refused_call_did_not_fail(owner):
    claude = Claude().prompt("Go").call("Bash", {"command": "rm -r build"})
    [step] = steps(owner.push(claude.result("The user doesn't want to proceed.", failed=True)))
    assert step.tool.status == Status.REFUSED


def test_task_tools_add_up_to_a_plan(owner):
    claude = Claude().prompt("Plan")
    for id, subject in ("7", "Read"), ("8", "Write"):
        claude.call("TaskCreate", {"subject": subject}).result(toolUseResult={"task": {"id": id}})
    session = owner.push(claude.call("TaskUpdate", {"taskId": "7", "status": "completed"}).result())
    plan = session.threads.get().facts.plan
    assert [(step.text, step.status) for step in plan.steps] == [("Read", "completed"), ("Write", "pending")]


def test_a_chosen_title_beats_a_generated_one_which_beats_a_summary(owner):
    claude = started()
    for record, title in [
        ({"type": "summary", "summary": "Another session", "leafUuid": "elsewhere"}, "one"),
        ({"type": "summary", "summary": "Recap", "leafUuid": claude.tail}, "Recap"),
        ({"type": "ai-title", "aiTitle": "Generated"}, "Generated"),
        ({"type": "custom-title", "customTitle": "Chosen"}, "Chosen"),
        ({"type": "ai-title", "aiTitle": "Later"}, "Chosen"),
    ]:
        assert owner.push(claude.write(record)).title == title


def test_a_worktree_belongs_to_its_repositorys_project(owner):
    named = Claude(cwd="/tmp/fix").write(
        {"type": "worktree-state", "worktreeSession": {"originalCwd": "/srv/shop"}}
    )
    transcripts = (Claude(), Claude(cwd="/srv/shop/.claude/worktrees/fix"), named)
    assert {owner.push(each.prompt("hi")).project_key for each in transcripts} == {"/srv/shop"}


def test_a_sidecar_is_read_beside_its_subagent(tmp_path):
    path = Claude(agent_id="a").prompt("Look").save(tmp_path)
    path.with_suffix(".meta.json").write_text(json.dumps({"agentType": "Explore", "toolUseId": "call"}))
    assert ClaudeReader.find_hints(path, []) == {"agentType": "Explore", "toolUseId": "call"}


def test_a_background_agents_outcome_comes_from_its_notification(owner):
    claude = Claude().prompt("Go").call("Agent", {"prompt": "Look"}, call_id="call").result("Launched.")
    tags = {"tool-use-id": "call", "status": "failed", "summary": "It stopped", "result": "No disk"}
    inner = "".join(f"<{tag}>{text}</{tag}>" for tag, text in tags.items())
    _, step, notice = entries(owner.push(claude.prompt(f"<task-notification>{inner}</task-notification>")))
    assert (step.tool.status, step.output) == (Status.FAILED, "No disk")
    assert (notice.kind, notice.text) == (Kind.NOTICE, "It stopped")
