import json
import os
import subprocess

import pytest
import zstandard

from catchup.client.errors import Exit
from tests.client.helpers import Proxy, session_of, texts
from tests.hub import free_port, run
from tests.transcripts.claude import Claude
from tests.transcripts.codex import Codex
from tests.transcripts.copilot import Copilot
from tests.transcripts.gemini import Gemini
from tests.transcripts.opencode import OpenCode
from tests.transcripts.pi import Pi


@pytest.fixture
def proxy(member):
    with Proxy(member) as proxy:
        yield proxy


def chat(prompt="Add a basket", **fields):
    return Claude(**fields).prompt(prompt).reply("Done")


def test_the_agents_own_folders_are_pushed_once_and_then_only_what_is_added(member, proxy):
    folder, transcript = member.home / ".claude/projects/-srv-shop", chat()
    path = transcript.save(folder)
    (folder / "auth.json").write_text('{"key": "private"}')
    (folder / "history.jsonl").write_text('{"display": "private"}\n')
    (folder / "empty.jsonl").touch()
    assert "Uploaded 1 session" in run(proxy.environment, "push").stdout
    assert run(proxy.environment, "push").stdout == "Nothing new to upload.\n"
    size = path.stat().st_size
    transcript.prompt("And a till").save(folder)
    run(proxy.environment, "push")
    assert [(piece.path, piece.offset) for piece in proxy.pieces] == [(str(path), 0), (str(path), size)]
    assert texts(member, transcript) == ["Add a basket", "Done", "And a till"]


def test_a_restart_with_nothing_new_opens_no_file(member, tmp_path):
    path = chat().save(tmp_path)
    member.run("push", tmp_path)
    before = path.stat()
    path.write_bytes(b"!" * (before.st_size - 1) + b"\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert member.run("push", tmp_path).stdout == "Nothing new to upload.\n"


def test_a_last_line_is_sent_once_it_is_whole_with_or_without_its_newline(member, proxy, tmp_path):
    transcript, path = chat(), tmp_path / "accentué name.jsonl"
    path.write_bytes(bytes(transcript)[:-20])
    run(proxy.environment, "push", path)
    assert texts(member, transcript) == ["Add a basket"]
    path.write_bytes(bytes(transcript)[:-1])
    run(proxy.environment, "push", path)
    assert texts(member, transcript) == ["Add a basket", "Done"]
    path.write_bytes(bytes(transcript.prompt("More")))
    run(proxy.environment, "push", path)
    assert texts(member, transcript) == ["Add a basket", "Done", "More"]
    assert {piece.generation for piece in proxy.pieces} == {0}


def test_bad_files_are_named_with_their_cause_and_the_others_import(member, tmp_path):
    transcript = chat()
    (tmp_path / "noise.jsonl").write_bytes(b"\xff\x00 not JSON\n")
    (tmp_path / "broken.jsonl.zst").write_bytes(b"not zstd at all")
    (tmp_path / "cut.jsonl.zst").write_bytes(zstandard.compress(bytes(chat()))[:-30])
    (tmp_path / "notes.txt").write_text("Shopping list\n")
    (tmp_path / "titles.jsonl").write_text('{"type": "summary", "summary": "Old", "leafUuid": "1"}\n')
    (tmp_path / "empty.jsonl").touch()
    transcript.save(tmp_path)
    done = member.run("push", *tmp_path.iterdir(), tmp_path / "missing", "--json", check=False)
    causes = {each["path"].rpartition("/")[2]: each["cause"] for each in json.loads(done.stdout)["problems"]}
    assert done.returncode == Exit.FAILED
    assert causes.keys() == {"noise.jsonl", "broken.jsonl.zst", "cut.jsonl.zst", "notes.txt", "missing"}
    assert "not a transcript" in causes["notes.txt"]
    assert f"{tmp_path}/missing: No such file" in done.stderr
    assert texts(member, transcript) == ["Add a basket", "Done"]


def test_a_plain_file_wins_over_its_compressed_twin(member, tmp_path):
    transcript = chat()
    (tmp_path / f"{transcript.name}.zst").write_bytes(zstandard.compress(bytes(transcript)))
    transcript.prompt("Resumed").save(tmp_path)
    member.run("push", tmp_path)
    assert texts(member, transcript)[-1] == "Resumed"


def test_a_large_file_goes_in_pieces_through_refusals_and_lost_answers(member, proxy, tmp_path):
    transcript = Claude()
    for number in range(9):
        transcript.prompt(f"Step {number}", padding="x" * 1_000_000)
    transcript.save(tmp_path)
    proxy.faults.extend([503, "lost", None, 429, "lost"])
    run(proxy.environment, "push", tmp_path)
    assert len({piece.offset for piece in proxy.pieces}) == 2
    assert texts(member, transcript) == [f"Step {number}" for number in range(9)]


def test_a_file_that_breaks_the_hub_holds_no_other_back(member, proxy, tmp_path):
    main = chat()
    main.save(tmp_path)
    proxy.poisoned = chat(session_id=main.session_id, agent_id="a1").save(tmp_path).name
    done = run(proxy.environment, "push", tmp_path, check=False)
    assert done.returncode == Exit.FAILED
    assert f"{proxy.poisoned}: the hub did not take it" in done.stderr
    assert texts(member, main) == ["Add a basket", "Done"]


def test_sharing_needs_a_path_and_reaches_what_is_already_stored(hub, member, tmp_path):
    shared, private, teammate = chat(), chat(), hub.person()
    shared.save(tmp_path / "shared"), private.save(tmp_path / "private")
    assert member.run("push", "--share", check=False).returncode == 2
    member.run("push", tmp_path)
    member.run("push", "--share", tmp_path / "shared")
    assert session_of(teammate, shared) and not session_of(teammate, private)
    member.api.delete(f"/api/sessions/{session_of(member, shared)['id']}")


def test_a_worktree_names_its_repository_without_credentials_and_is_excluded_with_it(member, proxy, tmp_path):
    def git(*words):
        identity = ["-c", "user.name=owner", "-c", "user.email=owner@example.com"]
        subprocess.run(["git", *identity, *words], cwd=main, check=True, capture_output=True)

    main = tmp_path / "shop"
    main.mkdir()
    git("init")
    git("remote", "add", "origin", "https://owner:p@ss@example.com/team/store.git")
    git("commit", "--allow-empty", "-m", "Start")
    git("worktree", "add", "../feature")
    chat(cwd=str(tmp_path / "feature/src")).save(tmp_path / "sessions")
    for rule in (main, "sto*"):
        member.run("exclude", rule)
        run(proxy.environment, "push", tmp_path / "sessions")
        member.run("exclude", rule, "--remove")
    assert not proxy.pieces
    run(proxy.environment, "push", tmp_path / "sessions")
    [piece] = proxy.pieces
    assert (piece.hints["repository"], piece.hints["checkout"]) == (
        "https://example.com/team/store.git",
        str(main),
    )


def test_the_hubs_own_summary_calls_are_left_out_but_not_a_session_that_mentions_them(member, tmp_path):
    own, real = chat(cwd="/tmp/catchup-summary-x1"), chat("Why is /tmp/catchup-summary-x1 there?")
    own.save(tmp_path), real.save(tmp_path)
    member.run("push", tmp_path)
    assert session_of(member, real) and not session_of(member, own)


@pytest.mark.parametrize(
    ("environment", "code", "cause"),
    [
        ({"CATCHUP_TOKEN": "catchup_wrong"}, Exit.NOT_SIGNED_IN, "unknown or was revoked"),
        ({"CATCHUP_URL": "", "CATCHUP_TOKEN": ""}, Exit.NOT_SIGNED_IN, "No hub is set up"),
        ({"CATCHUP_URL": f"http://127.0.0.1:{free_port()}"}, Exit.UNREACHABLE, "Cannot reach the hub"),
    ],
    ids=["wrong token", "no hub", "hub down"],
)
def test_a_push_that_cannot_start_says_why(member, environment, code, cause):
    done = member.run("push", check=False, **environment)
    assert (done.returncode, cause in done.stderr) == (code, True)


def test_every_format_is_told_from_its_content(member, tmp_path):
    transcripts = [each().prompt("Hello").reply("Hi") for each in (Codex, Copilot, Gemini, OpenCode, Pi)]
    for number, transcript in enumerate(transcripts):
        path = transcript.save(tmp_path / "written")
        path.rename(tmp_path / f"{number}{path.suffix}")
    transcripts.append(Gemini().prompt("Hello").reply("Hi"))
    transcripts[-1].save_whole(tmp_path)
    member.run("push", tmp_path)
    assert [texts(member, each) for each in transcripts] == [["Hello", "Hi"]] * len(transcripts)
