import sqlite3
from contextlib import closing

import pytest

from sessions_app.models import Session
from sessions_app.readers.opencode import OpenCodeReader
from tests.readers.shown import entries, spent, steps, story
from tests.transcripts.opencode import OpenCode


class Follower:
    """Appends a file's new and changed records to its streams, as the collector does."""

    def __init__(self, member):
        self.member, self.streams, self.sent = member, {}, {}

    def push(self, path):
        for name, records in OpenCodeReader.documents(path):
            news = [line + b"\n" for key, line in records.items() if self.sent.get((name, key)) != line]
            self.sent |= {(name, key): line for key, line in records.items()}
            self.streams[name] = self.streams.get(name, b"") + b"".join(news)
            receipt = self.member.send(f"{path}#{name}", self.streams[name], format="opencode")
        return Session.objects.get(id=receipt.session_ids[0])


@pytest.mark.parametrize("version", [1, 2])
def test_a_database_and_an_export_of_it_give_the_same_messages(owner, teammate, tmp_path, version):
    opencode = OpenCode().prompt("Test").shell("pytest", "1 failed", exit_code=1).edit("a.py").reply("Fixed.")
    stored = Follower(owner).push(opencode.store(tmp_path / "opencode.db", version))
    exported = Follower(teammate).push(opencode.save(tmp_path))
    for session in (stored, exported):
        assert (session.title, session.cwd, spent(session).output_tokens) == (
            "Tidy the shop",
            "/srv/shop",
            30,
        )
    first, second = (
        [(each.key, each.text, each.output, each.tool) for each in entries(s)] for s in (stored, exported)
    )
    assert first == second
    assert len(first) == 4


def test_an_upgraded_databases_old_tables_are_ignored(tmp_path):
    path = OpenCode().prompt("stale").store(tmp_path / "opencode.db")
    (current := OpenCode().prompt("fresh")).store(path, version=2)
    assert [document.name for document in OpenCodeReader.documents(path)] == [current.session_id]


def test_a_live_database_is_read_through_its_log_and_left_as_it_was(tmp_path):
    path = tmp_path / "odd #name?" / "opencode.db"
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as db:
        OpenCode().prompt("committed").store_in(db)
        db.execute("INSERT INTO account VALUES ('an-access-token')")
        db.commit()
        db.execute("DELETE FROM part")
        before = path.read_bytes()
        [document] = OpenCodeReader.documents(path)
        assert path.read_bytes() == before
    uploaded = b"".join(document.records.values())
    assert b"committed" in uploaded
    assert b"an-access-token" not in uploaded


def test_only_sessions_with_a_recent_row_are_read_again(tmp_path):
    path = OpenCode().prompt("old").store(tmp_path / "opencode.db")
    busy = OpenCode()
    busy.now = busy.now.replace(year=busy.now.year + 4)
    busy.prompt("new").store(path)
    assert [each.name for each in OpenCodeReader.documents(path, busy.now.timestamp() - 60)] == [
        busy.session_id
    ]


def test_following_rows_as_they_change_ends_like_reading_them_once(owner, teammate, tmp_path):
    path, follower, opencode = tmp_path / "opencode.db", Follower(owner), OpenCode().prompt("Go")
    text = {"type": "text", "text": "", "time": {"start": opencode.tick_milliseconds()}}
    state = {"status": "running", "input": {"command": "make"}}
    opencode.assistant([text, {"type": "tool", "tool": "bash", "state": state}], None).prompt("Queued")
    assert story(follower.push(opencode.store(path))) == ["prompt: Go"]
    text["text"], text["time"]["end"] = "Building.", opencode.tick_milliseconds()
    assert steps(follower.push(opencode.store(path)))[0].tool.status == "running"
    state |= {"status": "completed", "output": "built"}
    opencode.records[1]["info"]["finish"] = "tool-calls"
    live, once = follower.push(opencode.store(path)), Follower(teammate).push(path)
    assert story(live) == story(once) == ["prompt: Go", "reply: Building.", "tool: make", "prompt: Queued"]
    assert (steps(live)[0].output, spent(live)) == ("built", spent(once))


def test_an_undo_supersedes_and_a_redo_restores(owner, tmp_path):
    opencode, follower = OpenCode().prompt("one").reply("1").prompt("two").reply("2"), Follower(owner)
    assert story(follower.push(opencode.undo(2).save(tmp_path)))[2:] == ["[prompt: two]", "[reply: 2]"]
    assert story(follower.push(opencode.undo(None).save(tmp_path)))[2:] == ["prompt: two", "reply: 2"]


def test_child_sessions_at_any_depth_are_threads_of_the_root(owner, tmp_path):
    root = OpenCode().prompt("Delegate")
    child = OpenCode(parent=root.session_id, title="Map it (@explore subagent)").prompt("Map")
    root.call("task", {"prompt": "Map", "description": "Map it"}, sessionId=child.session_id)
    for each in (root, child, OpenCode(parent=child.session_id).prompt("Dig")):
        path = each.store(tmp_path / "opencode.db")
    session = Follower(owner).push(path)
    thread = session.threads.get(key=child.session_id)
    assert (session.source_id, session.threads.count()) == (root.session_id, 3)
    assert (thread.label, thread.agent_type, thread.spawn_message_id) == (
        "Map it",
        "explore",
        steps(session)[0].id,
    )


def test_a_forks_copy_of_the_history_is_not_counted(owner):
    origin = OpenCode().prompt("one").reply("1")
    fork = OpenCode(title="Tidy the shop (fork #1)", start=origin.now)
    fork.records += [
        each | {"info": each["info"] | {"id": f"msg_{n}"}} for n, each in enumerate(origin.records)
    ]
    assert spent(owner.push(fork.prompt("two").reply("2"))).output_tokens == 10
