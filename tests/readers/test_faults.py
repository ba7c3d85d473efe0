"""Files as they are really found, in every format."""

import json

import pytest

from sessions_app.models import Session, Source
from sessions_app.readers import READERS
from sessions_app.transcript.values import Status
from tests.readers.samples import WRITERS, able_to, eventful
from tests.readers.shown import entries, spent, steps, story

every_format = pytest.mark.parametrize("name", WRITERS)


def send(member, transcript, data):
    receipt = member.send(transcript.path, data, format=transcript.format)
    return Session.objects.get(id=receipt.session_ids[0]), receipt.damaged_lines


def told(session):
    return story(session), [(step.tool, step.output) for step in steps(session)], spent(session)


def glue(lines):
    return [*lines[:2], lines[2].rstrip() + lines[3], *lines[4:]]


VARIANTS = {
    "as Windows saves it": (lambda lines: [b"\xef\xbb\xbf", *(each[:-1] + b"\r\n\r\n" for each in lines)], 0),
    "with no last newline": (lambda lines: [*lines[:-1], lines[-1].rstrip()], 0),
    "with every record twice": (lambda lines: [line for each in lines for line in (each, each)], 0),
    "with the whole file twice": (lambda lines: lines * 2, 0),
    "with a run of NULs": (lambda lines: [*lines[:2], b"\0" * 300, *lines[2:]], 1),
    "with a cut record before a whole one": (lambda lines: [*lines[:2], lines[2][:25], *lines[2:]], 1),
    "with two records on a line": (glue, 1),
}


@every_format
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_reads_like_the_clean_one(owner, teammate, name, variant):
    transcript, (change, damage) = eventful(name), VARIANTS[variant]
    session, damaged = send(
        teammate, transcript, b"".join(change(bytes(transcript).splitlines(keepends=True)))
    )
    assert told(session) == told(owner.push(transcript))
    assert damaged == damage


@every_format
def test_a_half_written_line_is_picked_up_once_finished(owner, name):
    transcript = WRITERS[name]().prompt("one").reply("1").prompt("two").reply("the end")
    data = bytes(transcript)
    session, _ = send(owner, transcript, data[: data.index(b"the end")])
    assert "reply: the end" not in story(session)
    assert send(owner, transcript, data) == (session, 0)
    assert story(session)[-2:] == ["prompt: two", "reply: the end"]


@every_format
def test_odd_characters_leave_the_rest_of_the_text_intact(owner, name):
    transcript = (
        WRITERS[name]().prompt("lone \udcb2 nul \0 line \u2028 \x1b[31mred\x1b[0m byte BYTE end").reply("ok")
    )
    data = bytes(transcript).replace(b"\\u2028", "\u2028".encode()).replace(b"BYTE", b"\xff")
    session, _ = send(owner, transcript, data)
    assert [entry.text for entry in entries(session)] == ["lone ? nul  line \u2028 red byte \ufffd end", "ok"]


@pytest.mark.parametrize("name", able_to("unknown"))
def test_a_record_of_a_new_type_is_counted_and_its_neighbours_shown(owner, name):
    session = owner.push(WRITERS[name]().prompt("one").reply("1").unknown().prompt("two").reply("2"))
    assert story(session) == ["prompt: one", "reply: 1", "prompt: two", "reply: 2"]
    assert Source.objects.values_list("unknown_records", "damaged_lines").get() == (1, 0)


@pytest.mark.parametrize("name", ["codex", "copilot"])
def test_parallel_calls_each_get_their_result(owner, name):
    transcript = WRITERS[name]().prompt("Look")
    first, second = (transcript.call("shell", {"command": command}).call_id for command in ("ls", "pwd"))
    session = owner.push(transcript.result("/srv", call_id=second).result("a.py", call_id=first))
    assert [(step.text, step.output, step.tool.status) for step in steps(session)] == [
        ("ls", "a.py", Status.OK),
        ("pwd", "/srv", Status.OK),
    ]


IMAGE = "iVBORw0KGgo" + "A" * 4001
URL = f"data:image/png;base64,{IMAGE}"


@pytest.mark.parametrize(
    ("name", "block"),
    [
        ("codex", {"type": "input_image", "image_url": URL}),
        ("pi", {"type": "image", "data": IMAGE, "mimeType": "image/png"}),
        ("gemini", {"inlineData": {"data": IMAGE, "mimeType": "image/png"}}),
        ("opencode", {"type": "file", "mime": "image/png", "url": URL}),
    ],
)
def test_an_image_is_pointed_at_and_stays_out_of_the_text(owner, name, block):
    prompt, _ = entries(owner.push(WRITERS[name]().prompt("See this", block).reply("Seen.")))
    assert prompt.text == "See this"
    assert [count for _, count in prompt.detail.images] == [1]


@every_format
def test_a_windows_folder_is_kept(owner, name, tmp_path):
    transcript = WRITERS[name](cwd="C:\\Work\\Café shop").prompt("hi").reply("ok")
    head = [json.loads(line) for line in bytes(transcript).splitlines()]
    hints = READERS[transcript.format].find_hints(transcript.save(tmp_path / "a folder é"), head)
    assert owner.push(transcript, hints=hints).cwd == "C:\\Work\\Café shop"
