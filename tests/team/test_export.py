import pytest
from markdown_it import MarkdownIt

from tests.transcripts.claude import Claude


def export(member, session_id, **query):
    response = member.api.get(f"/api/sessions/{session_id}/export", params=query)
    assert response.status_code == 200
    return response


def test_the_transcript_comes_back_as_it_was_sent(member):
    main = Claude().prompt("Go").call("Task", {"prompt": "Look around"})
    helper = Claude(main.session_id, agent_id="a1").prompt("Look around").reply("Nothing.")
    member.push(helper)
    member.push(main)
    session_id = member.push(main.result("Nothing.").reply("Done."))
    assert export(member, session_id, format="transcript").content == bytes(main) + bytes(helper)
    thread = member.api.get(f"/api/sessions/{session_id}").json()["threads"][1]["id"]
    assert export(member, session_id, format="transcript", thread=thread).content == bytes(helper)
    printed = member.run("export", session_id[:8], "--format", "transcript").stdout
    assert printed.encode() == bytes(main) + bytes(helper)


def test_markdown_has_each_message_in_order(member):
    session_id = member.push(Claude().prompt("Fix it").shell("make", "ok").reply("It is **fixed**."))
    html = MarkdownIt().render(export(member, session_id).text)
    places = [html.index(part) for part in ("<h1>Fix it", "make\n</code>", "<strong>fixed</strong>")]
    assert places == sorted(places)


@pytest.mark.parametrize(
    "hostile",
    ["<script>x()</script>", "![](http://example.com/p.png)", "[a](javascript:x())", "````\n<img src=x>"],
)
def test_hostile_text_stays_text_in_markdown(member, hostile):
    transcript = Claude().prompt(hostile).shell(hostile, hostile).reply(hostile).prompt("The end")
    careless = MarkdownIt("commonmark")
    careless.validateLink = lambda url: True
    html = careless.render(export(member, member.push(transcript)).text)
    assert not any(tag in html for tag in ("<script", "<img", "<a "))
    assert "<h2>4. Prompt" in html
