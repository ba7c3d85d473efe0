import json

import pytest

from sessions_app.readers.gemini import GeminiReader
from tests.readers.samples import chat
from tests.readers.shown import entries, spent, steps, story
from tests.transcripts.gemini import Gemini


def push_whole(member, gemini, folder):
    path = gemini.save_whole(folder)
    [document] = GeminiReader.documents(path)
    return member.send(
        str(path), b"".join(line + b"\n" for line in document.records.values()), format="gemini"
    )


def test_a_json_chat_and_the_log_it_is_converted_to_are_one_session(owner, tmp_path):
    gemini = Gemini().prompt("one").shell("ls").reply("1")
    receipt = push_whole(owner, gemini, tmp_path)
    session = owner.push(gemini.prompt("two").reply("2"))
    assert receipt.session_ids == [session.id]
    assert story(session) == ["prompt: one", "tool: ls", "reply: 1", "prompt: two", "reply: 2"]
    assert spent(session).output_tokens == 30


def test_the_log_is_preferred_where_both_forms_exist(tmp_path):
    gemini = Gemini().prompt("one")
    path = gemini.save_whole(tmp_path)
    assert GeminiReader.recognises(path, [])
    gemini.save(tmp_path)
    assert not GeminiReader.recognises(path, [])


def test_a_chat_cut_off_while_being_rewritten_is_an_error(tmp_path):
    path = Gemini().prompt("one").save_whole(tmp_path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ValueError, match="line"):
        GeminiReader.documents(path)


def test_restating_the_history_on_resuming_changes_nothing(owner):
    gemini = chat(Gemini(), 2).compact().prompt("more").reply("ok")
    before = entries(owner.push(gemini))
    assert entries(owner.push(gemini.set_history([*gemini.history.values()]))) == before


def test_a_shorter_history_supersedes_the_prompts_it_leaves_out(owner):
    gemini = Gemini().prompt("one").reply("1").prompt("two").reply("2")
    session = owner.push(gemini.set_history([*gemini.history.values()][:3]))
    assert story(session) == ["prompt: one", "reply: 1", "[prompt: two]", "[reply: 2]"]


def test_rewinding_to_a_prompt_that_compaction_copied_supersedes_the_original(owner):
    gemini = Gemini().prompt("one").reply("1").prompt("two").reply("2").compact()
    assert story(owner.push(gemini.rewind_to(3)))[:4] == [
        "prompt: one",
        "reply: 1",
        "[prompt: two]",
        "[reply: 2]",
    ]


@pytest.mark.parametrize("named", [True, False])
def test_a_subagent_is_a_thread_at_its_call(owner, named):
    parent = Gemini().prompt("Ask for help")
    child = Gemini(parent=parent.session_id).prompt(
        "Answer this:\n<question>Where are chats kept?</question>"
    )
    link = {"agentId": child.session_id} if named else {"resultDisplay": {"isSubagentProgress": True}}
    owner.push(child.reply("In tmp."))
    session = owner.push(parent.call("cli_help", {"question": "Where are chats kept?"}, **link))
    assert session.threads.get(kind="subagent").spawn_message_id == steps(session)[0].id


def test_the_folder_comes_from_the_projects_marker_or_the_registry(tmp_path):
    path = Gemini().save(tmp_path / "tmp")
    (tmp_path / "projects.json").write_text(json.dumps({"projects": {"/srv/listed": "shop"}}))
    assert GeminiReader.find_hints(path, []) == {"cwd": "/srv/listed"}
    (tmp_path / "tmp/shop/.project_root").write_text("/srv/marked\n")
    assert GeminiReader.find_hints(path, []) == {"cwd": "/srv/marked"}
