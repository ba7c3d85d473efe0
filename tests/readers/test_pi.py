from tests.readers.shown import entries, spent, story
from tests.transcripts.pi import Pi


def test_migrating_a_format_1_file_keeps_every_message_id(owner):
    old = Pi(version=1).prompt("one").shell("ls").shell("pwd").reply("1")
    before = entries(session := owner.push(old))
    owner.push(old.migrated().prompt("two").reply("2"), rewrite=True)
    assert entries(session)[:4] == before
    assert story(session)[4:] == ["prompt: two", "reply: 2"]
    assert spent(session).requests == 4


def test_going_back_to_an_abandoned_branch_restores_it(owner):
    pi = Pi().prompt("root").reply("0")
    fork = pi.tail
    first = pi.prompt("a").reply("A").tail
    owner.push(pi.rewind_to(fork).prompt("b").reply("B"))
    session = owner.push(pi.rewind_to(first).add("branch_summary", summary="Tried b.").prompt("a again"))
    assert story(session)[2:] == [
        "prompt: a",
        "reply: A",
        "[prompt: b]",
        "[reply: B]",
        "notice: Tried b.",
        "prompt: a again",
    ]


def test_a_lost_line_is_no_rewind(owner):
    pi = Pi().prompt("one").reply("1").prompt("two").reply("2")
    del pi.records[2]
    assert story(owner.push(pi)) == ["prompt: one", "prompt: two", "reply: 2"]


def test_shell_escapes_interrupts_and_titles(owner):
    pi = Pi().add("message", message={"role": "bashExecution", "command": "ls", "output": "a.py"})
    pi.add("custom_message", content="hidden", display=False).add("session_info", name="Tidy up")
    session = owner.push(pi.prompt("Go").assistant([], "aborted", output=0))
    assert story(session) == ["command: !ls", "notice: a.py", "prompt: Go", "interrupt: Interrupted"]
    assert session.title == "Tidy up"
