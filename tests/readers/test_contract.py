"""What every reader must do, whatever its format."""

import json
from pathlib import Path

import pytest

from sessions_app.readers import READERS
from sessions_app.transcript.values import Action, Kind, PlanStep, Progress, Status
from tests.readers.samples import WRITERS, able_to, chat, eventful
from tests.readers.shown import entries, spent, steps, story

every_format = pytest.mark.parametrize("name", WRITERS)


def test_every_reader_is_under_contract():
    assert {writer().format for writer in WRITERS.values()} == set(READERS)


@every_format
def test_a_conversation_is_prompts_and_replies_and_no_harness_text(owner, name):
    transcript = WRITERS[name]().prompt("yes").reply("Done.").prompt("yes").reply("Done.")
    session = owner.push(transcript)
    assert story(session) == ["prompt: yes", "reply: Done."] * 2
    assert (session.agent, session.source_id) == (READERS[transcript.format].agent, transcript.session_id)
    assert all(entry.at for entry in entries(session))


@every_format
def test_each_request_is_counted_once_and_named_by_what_it_wrote(owner, name):
    transcript = WRITERS[name]().prompt("List it").shell("ls").reply("Empty.")
    session = owner.push(transcript)
    _, step, reply = entries(session)
    assert step.model == reply.model == transcript.model
    assert "" != step.request != reply.request != ""
    assert reply.detail.ends_turn is not False
    usage = spent(session)
    assert (usage.requests, usage.output_tokens) == (2, 20)
    assert (usage.input_tokens, usage.cache_read_tokens) == ((None, 0) if name == "copilot" else (200, 190))


@every_format
def test_a_command_has_its_text_its_output_and_how_it_ended(owner, name):
    transcript = WRITERS[name]().prompt("Test").shell("make lint", "clean")
    passed, failed = steps(owner.push(transcript.shell("pytest -x", "1 failed", exit_code=2).reply("Red.")))
    assert (passed.tool.action, passed.tool.status, passed.body) == (Action.SHELL, Status.OK, "make lint")
    assert (failed.tool.status, failed.tool.exit_code) == (Status.FAILED, 2)
    assert "1 failed" in failed.output


@every_format
def test_an_edit_is_a_diff_of_a_named_file(owner, name):
    [edit] = steps(
        owner.push(WRITERS[name]().prompt("Rename").edit("/srv/shop/a.py", "old", "new").reply("Ok."))
    )
    assert (edit.tool.action, edit.tool.status, edit.tool.paths) == (
        Action.EDIT,
        Status.OK,
        ["/srv/shop/a.py"],
    )
    assert edit.body.endswith("@@\n-old\n+new")


@pytest.mark.parametrize("name", able_to("plan"))
def test_a_plan_is_a_snapshot(owner, name):
    [step] = steps(
        owner.push(WRITERS[name]().prompt("Plan").plan(read="completed", write="pending").reply("Ok."))
    )
    assert step.tool.plan == [PlanStep("read", Progress.COMPLETED), PlanStep("write", Progress.PENDING)]


@every_format
def test_a_failed_turn_ends_in_an_error(owner, name):
    session = owner.push(WRITERS[name]().prompt("Go").api_error("API Error: overloaded"))
    assert [entry.kind for entry in entries(session)] == [Kind.PROMPT, Kind.ERROR]
    assert "overloaded" in entries(session)[1].text
    assert spent(session).errors == 1


@every_format
def test_a_compaction_is_a_boundary_that_supersedes_nothing(owner, name):
    session = owner.push(chat(WRITERS[name](), 7).compact().prompt("Go on").reply("Going."))
    kinds = [entry.kind for entry in entries(session)]
    assert kinds == [*["prompt", "reply"] * 7, "compaction", "continuation", "prompt", "reply"]
    [thread] = session.threads.all()
    assert (thread.prompts, thread.compactions, thread.superseded) == (8, 1, 0)


@pytest.mark.parametrize("name", able_to("rewind_to"))
@pytest.mark.parametrize("turns", [1, 40])
def test_a_rewind_supersedes_what_it_dropped_however_long_ago_that_was_uploaded(owner, name, turns):
    transcript = WRITERS[name]().prompt("one").reply("1")
    tail = transcript.tail
    owner.push(chat(transcript, turns))
    session = owner.push(transcript.rewind_to(tail).prompt("two").reply("2"))
    assert [line for line in story(session) if line[0] != "["] == [
        "prompt: one",
        "reply: 1",
        "prompt: two",
        "reply: 2",
    ]
    assert session.threads.get().superseded == turns
    assert spent(session).output_tokens == 10 * (turns + 2)


@pytest.mark.parametrize("name", able_to("fork"))
@pytest.mark.parametrize("fork_first", [False, True])
def test_a_fork_is_linked_and_its_replay_is_not_counted(owner, name, fork_first):
    origin = WRITERS[name]().prompt("one").shell("ls").reply("1")
    fork = origin.fork().prompt("two").reply("2")
    pushed = {each: owner.push(each) for each in ([fork, origin] if fork_first else [origin, fork])}
    pushed[fork].refresh_from_db()
    assert pushed[fork].origin_id == pushed[origin].id
    assert [entry.replayed for entry in entries(pushed[fork])] == [True, True, True, False, False]
    assert (spent(pushed[origin]).output_tokens, spent(pushed[fork]).output_tokens) == (20, 10)


@every_format
def test_a_file_cut_short_and_continued_keeps_its_ids_and_supersedes_the_rest(owner, name):
    transcript = WRITERS[name]().prompt("one").reply("1")
    kept = bytes(transcript)
    before = entries(session := owner.push(transcript.prompt("two").reply("2")))
    owner.send(transcript.path, kept, format=transcript.format, rewrite=True)
    assert story(session) == ["prompt: one", "reply: 1", "[prompt: two]", "[reply: 2]"]
    owner.send(transcript.path, bytes(transcript.prompt("three").reply("3")), format=transcript.format)
    assert story(session) == [
        "prompt: one",
        "reply: 1",
        "prompt: two",
        "reply: 2",
        "prompt: three",
        "reply: 3",
    ]
    assert [entry.id for entry in entries(session)[:4]] == [entry.id for entry in before]
    assert spent(session).output_tokens == 30


@every_format
def test_a_file_rewritten_as_it_was_changes_nothing(owner, name):
    transcript = eventful(name)
    session = owner.push(transcript)
    before = entries(session), spent(session)
    owner.push(transcript, rewrite=True)
    assert (entries(session), spent(session)) == before


@every_format
def test_a_file_is_recognised_by_its_own_reader_alone_which_finds_its_folder(name, tmp_path):
    transcript = eventful(name)
    path = transcript.save(tmp_path)
    head = [json.loads(line) for line in bytes(transcript).splitlines()[:6]]
    assert [each for each, reader in READERS.items() if reader.recognises(path, head)] == [transcript.format]
    assert READERS[transcript.format].find_hints(path, head)["cwd"] == "/srv/shop"


@pytest.mark.parametrize(
    ("format", "variable", "default", "chosen"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", ".claude/projects", "projects"),
        ("codex", "CODEX_HOME", ".codex/archived_sessions", "sessions"),
        ("pi", "PI_CODING_AGENT_DIR", ".pi/agent/sessions", "sessions"),
        ("pi", "PI_CODING_AGENT_SESSION_DIR", ".pi/agent/sessions", ""),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/tmp", ".gemini/tmp"),
        ("copilot", "COPILOT_HOME", ".copilot/session-state", "session-state"),
        ("opencode", "XDG_DATA_HOME", ".local/share/opencode", "opencode"),
        ("opencode", "OPENCODE_DB", ".local/share/opencode", ""),
        ("cctrace", "XDG_DATA_HOME", ".local/share/cctrace/traces", "cctrace/traces"),
    ],
)
def test_folders_follow_the_agents_variables(format, variable, default, chosen, tmp_path):
    assert tmp_path / default in READERS[format].folders({}, tmp_path)
    assert Path("/elsewhere", chosen) in READERS[format].folders({variable: "/elsewhere"}, tmp_path)
