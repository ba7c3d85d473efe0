import json
import subprocess

import pytest

from catchup.client import exclusions, hook_report, hooks
from catchup.client.errors import Failure
from catchup.client.status_line import INSTRUCTION
from sessions_app.transcript import status_line
from tests.client.helpers import session_of
from tests.hub import free_port, wait_for
from tests.transcripts.claude import Claude

CLAUDE, CODEX = hooks.AGENTS
THEIRS = {
    "model": "opus",
    "env": {"GREETING": "héllo"},
    "hooks": {"PermissionRequest": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "bell"}]}]},
}
ASKING = {
    "hook_event_name": "PermissionRequest",
    "session_id": "s1",
    "cwd": "/srv/shop",
    "tool_name": "Bash",
    "tool_input": {"command": "make deploy"},
}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))


def fire(member, payload, **environment):
    """As Claude Code runs it: through a shell, in a project whose files must not be imported."""
    settings = json.loads((member.home / ".claude/settings.json").read_text())
    (member.home / "json.py").write_text("print('shadowed')")
    done = subprocess.run(
        settings["hooks"]["PermissionRequest"][0]["hooks"][0]["command"],
        shell=True,
        input=payload if isinstance(payload, str) else json.dumps(payload),
        env={**member.environment, **environment},
        cwd=member.home,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def approvals(member):
    items = member.api.get("/api/inbox-items", params={"activeOnly": "true"}).json()["items"]
    return [item["summary"] for item in items if item["category"] == "APPROVAL"]


def test_installing_twice_and_uninstalling_leaves_the_users_settings_as_they_were(tmp_path):
    target = tmp_path / "dotfiles.json"
    target.write_text(json.dumps(THEIRS), "utf-8-sig")
    target.chmod(0o644)
    CLAUDE.path.parent.mkdir()
    CLAUDE.path.symlink_to(target)
    hooks.install(CLAUDE), hooks.install(CLAUDE)
    assert hooks.commands(CLAUDE) == [CLAUDE.command] * 2
    assert hooks.installed() == ["claude"]
    hooks.uninstall(CLAUDE)
    assert json.loads(target.read_text()) == THEIRS
    assert CLAUDE.path.is_symlink() and target.stat().st_mode & 0o777 == 0o644


@pytest.mark.parametrize("content", ['{"model": ', "[]", '{"hooks": []}', '{"hooks": {"SessionEnd": [1]}}'])
def test_settings_that_cannot_be_understood_are_left_alone(content):
    CODEX.path.parent.mkdir()
    CODEX.path.write_text(content)
    with pytest.raises(Failure, match=r"hooks\.json"):
        hooks.install(CODEX)
    assert CODEX.path.read_text() == content


def test_the_offer_changes_nothing_when_nobody_can_answer(capsys):
    CLAUDE.path.parent.mkdir()
    hooks.offer()
    assert not CLAUDE.path.exists()
    assert "catchup hooks install" in capsys.readouterr().err


def test_a_permission_prompt_reaches_the_inbox_and_clears_when_the_tool_has_run(member):
    transcript = Claude().prompt("Ship it").call("Bash", {"command": "make deploy"})
    member.push(transcript)
    member.run("hooks", "install")
    fire(member, "not JSON")
    fire(member, {**ASKING, "session_id": transcript.session_id})
    assert wait_for(lambda: approvals(member)) == ["Wants to use Bash: make deploy"]
    assert session_of(member, transcript)["state"] == "needs_you"
    member.push(transcript.result("Deployed"))
    assert not approvals(member)


def test_with_the_hub_down_a_report_waits_on_disk(member):
    member.run("hooks", "install")
    fire(member, ASKING, CATCHUP_URL=f"http://127.0.0.1:{free_port()}")
    [waiting] = member.home.rglob("spool/*.json")
    assert waiting.stat().st_mode & 0o077 == 0
    member.run("push")
    assert approvals(member) and not waiting.exists()


def test_an_excluded_project_and_the_hubs_own_calls_report_nothing():
    exclusions.save(["/srv/shop"])
    assert hook_report.event_for("claude", {**ASKING, "cwd": "/srv/shopping"})
    for cwd in ("/srv/shop/src", "/tmp/catchup-summary-1", r"C:\Temp\catchup-summary-1"):
        assert hook_report.event_for("claude", {**ASKING, "cwd": cwd}) is None


def test_an_exit_is_reported_only_for_a_session_with_a_transcript(tmp_path):
    ending = {"hook_event_name": "SessionEnd", "session_id": "s1", "transcript_path": str(tmp_path / "s1")}
    assert hook_report.event_for("codex", ending) is None
    (tmp_path / "s1").touch()
    assert hook_report.event_for("codex", ending)["eventType"] == "session_ended"


def test_a_long_command_is_never_cut_inside_a_word():
    event = hook_report.event_for("claude", {**ASKING, "tool_input": {"command": "x " * 245 + "k" * 40}})
    assert event["summary"].endswith("x …")


def test_the_status_line_that_the_instruction_shows_is_one_that_the_hub_reads():
    [example] = [line for line in INSTRUCTION.splitlines() if line.startswith(status_line.MARKER)]
    assert status_line.parse(example).line.version == 1
