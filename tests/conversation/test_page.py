import base64
import re
import shlex
from datetime import timedelta
from html import unescape

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from sessions_app import seen
from sessions_app.models import Device, Message
from sessions_app.protocol import Report
from tests.transcripts.claude import Claude


def chat(exchanges):
    transcript = Claude()
    for number in range(exchanges):
        transcript.prompt(f"Ask {number}").shell(f"echo {number}", f"Output {number}").reply(
            f"Answer {number}"
        )
    return transcript


def get(member, session, part="", **query):
    response = member.browser.get(f"/sessions/{session.id}{part}", query)
    assert response.status_code == 200
    return response


def indexes(response):
    return [int(index) for index in re.findall(r'<article [^>]*data-index="(\d+)"', response.text)]


def message(session, index):
    return Message.objects.get(thread_id=session.main_thread_id, index=index)


def with_image(data=b"\x89PNG pixels"):
    source = {"type": "base64", "media_type": "image/png", "data": base64.b64encode(data).decode()}
    return Claude().prompt([{"type": "text", "text": "Look"}, {"type": "image", "source": source}])


def test_the_page_opens_on_the_newest_messages_and_reads_either_way(owner):
    session = owner.push(chat(50))
    assert indexes(get(owner, session)) == list(range(91, 151))
    assert indexes(get(owner, session, "/messages", before=91)) == list(range(31, 91))
    assert indexes(get(owner, session, "/messages", after=140)) == list(range(141, 151))
    assert indexes(get(owner, session, message=message(session, 40).id)) == list(range(10, 70))


def test_a_unique_prefix_of_either_id_opens_the_page(owner):
    session = owner.push(chat(1))
    for prefix in (str(session.id)[:8], session.source_id[:8]):
        assert "Answer 0" in owner.browser.get(f"/sessions/{prefix}").text


def test_hiding_tools_still_fills_the_page(owner):
    shown = indexes(get(owner, owner.push(chat(50)), tools="hidden"))
    assert len(shown) == 60
    assert not any(index % 3 == 2 for index in shown)


def test_changes_hold_only_what_changed_in_the_window(owner):
    transcript = chat(2).call("Bash", {"command": "make"})
    session = owner.push(transcript)
    held = {"first": 1, "last": 7, "revision": session.threads.get().revision}
    assert indexes(get(owner, session, "/changes", **held, extend=True)) == []

    owner.push(transcript.result("Built.").reply("It builds."))

    assert indexes(get(owner, session, "/changes", **held)) == [7]
    assert indexes(get(owner, session, "/changes", **held, extend=True)) == [7, 8]
    assert indexes(get(owner, session, "/changes", **{**held, "last": 5})) == []


def test_a_tool_is_one_line_with_its_failure_and_a_body_on_request(owner):
    output = "first line\n" + "noise\n" * 200 + "<b>boom</b>"
    session = owner.push(Claude().prompt("Go").shell("ls", "quiet output").shell("make", output, exit_code=2))

    page = get(owner, session).text

    assert "failed · exit 2" in page
    assert "&lt;b&gt;boom" in page
    assert "first line" not in page
    assert "quiet output" not in page
    assert "first line" in get(owner, session, f"/messages/{message(session, 3).id}/body").text
    assert get(owner, session, f"/messages/{message(session, 2).id}/source").text == "ls\n\nquiet output"


def test_an_edit_is_a_diff_and_its_file_is_listed(owner):
    session = owner.push(Claude().prompt("Go").edit("/srv/shop/notes.txt", "same\nold", "same\nnew\nmore"))
    edit = message(session, 2)
    assert re.search(r"\+2</span>\s*<span[^>]*>−1", get(owner, session).text)
    assert "<del>old\n</del><ins>new\n</ins>" in get(owner, session, f"/messages/{edit.id}/body").text
    assert re.search(rf'data-jump="{edit.id}".*>notes.txt<', get(owner, session, "/files").text)


def test_only_a_valid_status_line_is_hidden(owner):
    transcript = Claude().prompt("Go").reply('Done.\nAGENT_NOTIFY_SUMMARY {"summary":"hidden"}')
    page = get(
        owner, owner.push(transcript.prompt("On").reply("Oh.\nAGENT_NOTIFY_SUMMARY {broken")), "/messages"
    )
    assert page.text.count("AGENT_NOTIFY_SUMMARY") == 1
    assert "{broken" in page.text


def test_a_huge_message_is_cut_until_it_is_opened(owner):
    session = owner.push(Claude().prompt("Go").reply("word " * 100_000 + "FINAL"))
    assert "FINAL" not in get(owner, session, "/messages").text
    assert "FINAL" in get(owner, session, f"/messages/{message(session, 2).id}/body").text


def test_find_reaches_folded_output_and_other_threads(owner):
    transcript = chat(40).prompt("Is it 100%?")
    owner.push(
        Claude(transcript.session_id, agent_id="a1").prompt("Check").shell("ls", "output 7").reply("Ok")
    )
    session = owner.push(transcript)

    found = get(owner, session, "/find", find="OUTPUT 7").json()

    assert [(hit["index"], hit["part"]) for hit in found["hits"]] == [(23, "body")]
    assert [other["count"] for other in found["elsewhere"]] == [1]
    assert [hit["index"] for hit in get(owner, session, "/find", find="%").json()["hits"]] == [121]


def test_a_link_to_a_subagents_message_opens_its_thread(owner):
    main = chat(1)
    owner.push(Claude(main.session_id, agent_id="a1").prompt("Check").shell("ls").reply("Checked it"))
    session = owner.push(main)
    assert "Checked it" in get(owner, session, message=Message.objects.get(text="Checked it").id).text


def test_a_link_to_another_sessions_message_shows_nothing_of_it(owner, teammate):
    private = message(teammate.push(Claude().prompt("Private words")), 1)
    session = owner.push(chat(1))
    page = get(owner, session, message=private.id).text
    assert "is not in this session" in page
    assert "Private words" not in page
    assert owner.browser.get(f"/sessions/{session.id}/messages/{private.id}/source").status_code == 404


def test_an_image_loads_on_request_unless_it_could_hold_a_script(owner):
    session, other = owner.push(with_image()), owner.push(with_image(b"<svg><script/></svg>"))
    path = f"/messages/{message(session, 1).id}/images"

    assert "<img" not in get(owner, session, "/messages").text
    image = get(owner, session, f"{path}/0")
    assert (image["Content-Type"], image.content) == ("image/png", b"\x89PNG pixels")
    assert owner.browser.get(f"/sessions/{session.id}{path}/1").status_code == 404
    assert (
        owner.browser.get(f"/sessions/{other.id}/messages/{message(other, 1).id}/images/0").status_code == 404
    )


def test_the_resume_command_is_quoted_for_a_shell(owner):
    transcript = Claude(cwd="/srv/it's $(here); ok").prompt("Go")
    command = re.search(r'data-copy="(cd [^"]+)"', get(owner, owner.push(transcript)).text)[1]
    assert shlex.split(unescape(command)) == [
        "cd",
        transcript.cwd,
        "&&",
        "claude",
        "--resume",
        transcript.session_id,
    ]


def test_the_header_says_what_is_known_of_a_session_in_mid_turn(owner):
    transcript = Claude().prompt("Go").call("Bash", {"command": "make"})
    owner.send(transcript.path, bytes(transcript) + b"{not json\n")
    session = owner.push(transcript)
    Device.objects.update(last_contact_at=timezone.now() - timedelta(hours=2))

    page = get(owner, session).text
    for words in ("has no result yet, called", "Machine quiet", "No hooks on this machine", "1 damaged line"):
        assert words in page

    Device.objects.update(last_contact_at=timezone.now(), report=Report(hooks=["claude"]))
    assert not re.search("Machine quiet|No hooks", get(owner, session).text)


def test_opening_the_page_counts_unread_and_moves_no_cursor(owner):
    session = owner.push(chat(2))
    assert "2 unread" in get(owner, session).text
    assert seen.position(owner.person, session.main_thread_id) == 0


def test_neighbours_follow_activity_and_skip_what_is_private(owner, teammate):
    start = timezone.now() - timedelta(hours=9)
    older, _, newer = (
        member.push(Claude(start=start + timedelta(hours=hours)).prompt("Go"))
        for hours, member in enumerate([owner, teammate, owner])
    )
    assert get(owner, newer, "/next").json() == {"url": older.get_absolute_url()}
    assert get(owner, older, "/previous").json() == {"url": newer.get_absolute_url()}
    assert get(owner, older, "/next").json() == {"url": None}


def test_every_part_is_private(owner, teammate):
    session = owner.push(with_image())
    of_message = [
        f"/messages/{message(session, 1).id}/{part}" for part in ("body", "thinking", "source", "images/0")
    ]
    for part in [
        "",
        "/messages",
        "/changes",
        "/outline",
        "/outline/0",
        "/find",
        "/files",
        "/next",
        *of_message,
    ]:
        url = f"/sessions/{session.id}{part}"
        assert [each.get(url).status_code for each in (owner.browser, teammate.browser, Client())] == [
            200,
            404,
            302,
        ]


@pytest.mark.parametrize("query", [{"before": "x"}, {"after": 2**40}, {"thread": "x"}, {"find": "\0"}])
def test_a_bad_query_is_refused(owner, query):
    session = owner.push(chat(1))
    assert owner.browser.get(f"/sessions/{session.id}/messages", query).status_code == 400


@pytest.mark.parametrize(
    ("part", "expected"),
    [("/messages", 9), ("/changes?extend=true&last=1", 10), ("/outline", 6), ("/outline/0", 6)],
)
def test_queries_do_not_grow_with_the_session(owner, part, expected):
    browser, counts = owner.browser, []
    for exchanges in (2, 60):
        session = owner.push(chat(exchanges))
        with CaptureQueriesContext(connection) as queries:
            assert browser.get(f"/sessions/{session.id}{part}").status_code == 200
        counts.append(len(queries))
    assert counts == [expected, expected]
