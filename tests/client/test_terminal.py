import json
import re
import subprocess
import sys

import pytest

from catchup.client import terminal
from catchup.client.errors import Exit
from tests.client.helpers import data, on_a_terminal, work
from tests.hub import clean_environment, run

HOSTILE = "a\x1b]0;title\x07b\x1b[2Jc\x9b31md\x08\re\u202ef\x1b]52;c;eA=="


def test_text_loses_all_that_could_drive_a_terminal():
    assert terminal.safe(HOSTILE + "\n\té") == "abc31mdef]52;c;eA==\n\té"


def test_json_keeps_such_text_but_escapes_it(capsys):
    terminal.show([HOSTILE + "\x7f"])
    printed = capsys.readouterr().out
    assert json.loads(printed) == [HOSTILE + "\x7f"] and printed.replace("\n", "").isprintable()


def test_lists_are_tab_separated_in_a_pipe_and_literal_on_a_terminal(member):
    session_id = member.push(work(cwd="/srv/tills\x9b2J"))
    [row] = member.run("list", "--state", "needs_you", "tills").stdout.splitlines()
    assert row.split("\t")[:2] == [session_id[:8], "needs_you"]
    shown = on_a_terminal(member.environment, "list", "tills")
    assert "TITLE" in shown and "[bold]basket[/bold]" in shown and "\x9b" not in shown + row
    assert data(member, "list", "--agent", "pi", "tills")["sessions"] == []


def test_the_inbox_and_search_lead_to_the_session(member):
    session_id = member.push(work().prompt("Use zanzibar rounding").reply("Shall I deploy it now?"))
    assert re.match(rf"{session_id[:8]}\tQUESTION\t.*deploy it now", member.run("inbox").stdout)
    assert re.match(rf"{session_id[:8]}\t.*zanzibar", member.run("search", "zanzibar").stdout)
    assert member.run("search", "quetzalcoatl", check=False).returncode == Exit.NOT_FOUND


def test_an_unknown_or_ambiguous_prefix_is_explained(member):
    ids = [member.push(work(session_id=f"twin-{number}")) for number in (1, 2)]
    ambiguous, unknown = (member.run("show", prefix, check=False) for prefix in ("twin", "triplet"))
    assert ambiguous.returncode == unknown.returncode == Exit.NOT_FOUND
    assert all(each in ambiguous.stderr for each in ids)
    completed = member.run(
        _CATCHUP_COMPLETE="complete_bash", COMP_WORDS=f"catchup show {ids[0][:6]}", COMP_CWORD="2"
    )
    assert completed.stdout.split() == [ids[0]]


def test_a_message_is_pinned_by_its_number_and_unpinned_by_a_prefix(member):
    prefix = member.push(work())[:8]
    event = data(member, "pin", prefix, "1", "--note", "The brief")["event"]
    assert member.run("pin", prefix).stdout == f"{event['messageId'][:8]}\tThe brief\n"
    member.run("pin", prefix, event["messageId"][:8], "--remove")
    assert data(member, "pin", prefix)["pins"] == []
    assert member.run("pin", prefix, "99", check=False).returncode == Exit.NOT_FOUND


def test_the_version_names_the_commit(tmp_path):
    assert re.match(r"catchup \d\S+ \(commit \w+\)", run(clean_environment(tmp_path), "--version").stdout)


@pytest.mark.parametrize(
    ("modules", "heavy"),
    [
        ("catchup.client.hook_report", "typer msgspec ssl"),
        (
            "catchup.client.commands, catchup.server.commands, catchup.client.collector.collector",
            "django rich mcp httpx2 psycopg",
        ),
    ],
)
def test_what_starts_often_imports_nothing_heavy(modules, heavy):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"], text=True
    )
    assert not set(heavy.split()) & set(loaded.split())
