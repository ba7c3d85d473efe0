import json
import os

from tests.hub import free_port
from tests.transcripts.claude import Claude


def findings(member, **environment):
    done = member.run("doctor", "--json", check=False, **environment)
    result = json.loads(done.stdout)
    assert done.returncode == (not result["ok"])
    return {(each["check"], each["level"]): f"{each['detail']} {each['fix']}" for each in result["findings"]}


def test_doctor_names_what_is_left_to_do_until_it_is_done(member):
    os.utime(Claude().prompt("Hello").save(member.home / ".claude/projects/shop"), (1, 1))
    before = findings(member)
    assert "catchup push" in before["uploads", "note"] and "hooks install" in before["hooks", "note"]
    member.run("push"), member.run("hooks", "install")
    assert {level for _, level in findings(member)} == {"ok"}


def test_doctor_names_a_hub_that_is_down_a_bad_token_and_an_unreadable_file(member):
    (folder := member.home / ".claude/projects/shop").mkdir(parents=True)
    (folder / "noise.jsonl").write_text("noise\n")
    down = findings(member, CATCHUP_URL=f"http://127.0.0.1:{free_port()}")
    assert "catchup serve" in down["hub", "problem"] and "noise.jsonl" in down["transcripts", "problem"]
    assert "catchup login" in findings(member, CATCHUP_TOKEN="wrong")["token", "problem"]
