import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.hub import wait_for
from tests.transcripts.claude import Claude

PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}
HOSTILE = '<img src=x onerror="document.title=1"> [a](javascript:alert(1)) ![b](https://example.com/b.png)'


def chat(exchanges):
    transcript = Claude()
    for number in range(exchanges):
        transcript.prompt(f"Ask {number}.").shell(f"echo {number}", f"Output {number}.").reply(
            f"Answer {number}."
        )
    return transcript


def one_long_turn(replies):
    transcript = Claude().prompt("Go")
    for number in range(replies):
        transcript.reply(f"Step {number}.", stop="tool_use")
    return transcript


def said(page, text):
    return page.locator("article", has_text=text)


def unread(member, session):
    return member.api.get(f"/api/sessions/{session}").json()["unread"]


def wheel(page, distance):
    page.locator("#conversation").hover()
    page.mouse.wheel(0, distance)
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def test_the_page_follows_at_the_tail_and_otherwise_holds_still(member, page):
    transcript = chat(30)
    page.goto(f"/sessions/{member.push(transcript)}")
    member.push(transcript.prompt("Live one."))
    expect(said(page, "Live one.")).to_be_in_viewport()

    page.keyboard.press("g")
    expect(said(page, "Ask 0.")).to_be_in_viewport()
    place = said(page, "Ask 1.").bounding_box()
    member.push(transcript.reply("Live two."))

    expect(page.locator("#pill")).to_contain_text("1 new message")
    assert said(page, "Ask 1.").bounding_box() == place
    page.locator("#pill").click()
    expect(said(page, "Live two.")).to_be_in_viewport()


def test_open_folds_survive_live_updates(member, page):
    transcript = Claude().prompt("Go").shell("ls").shell("pwd").call("Bash", {"command": "make"})
    page.goto(f"/sessions/{member.push(transcript)}?outline=true")
    page.locator("#rail summary").click()
    said(page, "make").locator("summary").click()
    expect(said(page, "make").locator("pre")).to_have_text("make")

    member.push(transcript.result("Built at last.").reply("It builds."))

    expect(page.get_by_text("Built at last.")).to_be_visible()
    expect(page.locator("#rail")).to_contain_text("It builds.")
    expect(page.locator("#rail").get_by_text("Bash pwd")).to_be_visible()


def test_scrolling_loads_older_messages_into_a_bounded_window(member, page):
    page.goto(f"/sessions/{member.push(chat(200))}")

    def at_start():
        page.locator("#conversation").evaluate("scroller => scroller.scrollTop = 0")
        return said(page, "Ask 0.").count()

    wait_for(at_start)
    held = page.locator("article").evaluate_all("all => all.map(each => Number(each.dataset.index))")
    assert held == list(range(1, 301))


@pytest.mark.parametrize("device", [{}, PHONE], ids=["laptop", "phone"])
def test_the_outline_jumps_to_a_message_that_is_not_loaded(member, open_page, device):
    page = open_page(member, f"/sessions/{member.push(chat(200))}?outline=true", **device)
    row = page.locator("#rail a", has_text="Answer 3.")

    row.tap() if device else row.focus()
    expect(page.get_by_role("tooltip")).to_contain_text("cache hit 95%")
    if not device:
        page.keyboard.press("Enter")

    expect(said(page, "Answer 3.")).to_be_in_viewport(ratio=1)
    expect(page).to_have_url(re.compile("message="))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.reload()
    expect(said(page, "Answer 3.")).to_be_in_viewport(ratio=1)


def test_reading_on_from_the_marker_advances_the_cursor_and_the_tail_does_not(member, page):
    session = member.push(one_long_turn(100))
    page.goto(f"/sessions/{session}")
    for distance in (-300, 300):
        wheel(page, distance)
    page.reload()
    assert unread(member, session) == 100

    page.get_by_role("button", name="100 unread").click()
    expect(page.get_by_text("Unread from here")).to_be_in_viewport()
    first_screen = wait_for(lambda: unread(member, session) < 100 and unread(member, session))
    wheel(page, 400)
    wait_for(lambda: 60 < unread(member, session) < first_screen)

    page.get_by_role("button", name="Mark seen").click()
    expect(page.get_by_text("Unread from here")).to_be_hidden()
    assert unread(member, session) == 0


def test_find_opens_tool_output_that_was_not_loaded_even_with_tools_hidden(member, page):
    page.goto(f"/sessions/{member.push(chat(60))}")
    page.keyboard.press("t")
    expect(page.locator(".is-tool")).to_have_count(0)

    page.keyboard.press("f")
    page.keyboard.type("output 3.")

    expect(page.get_by_text("Output 3.", exact=True)).to_be_in_viewport()
    expect(page.locator("#find output")).to_have_text("1 of 1")
    assert page.evaluate("[...CSS.highlights.get('found')].map(String)") == ["Output 3."]


def test_the_keyboard_reads_copies_and_moves_between_sessions(member, open_page):
    older, newer = member.push(chat(1)), member.push(chat(2).prompt("Copy **this**"))
    page = open_page(member, f"/sessions/{newer}", permissions=["clipboard-read", "clipboard-write"])

    for key in ("j", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("Output 0.")).to_be_visible()

    said(page, "Copy this").get_by_role("button", name="Copy").press("Enter")
    expect(page.locator("#toast")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "Copy **this**"

    page.keyboard.press("]")
    page.wait_for_url(f"**/{older}")
    page.keyboard.press("[")
    page.wait_for_url(f"**/{newer}")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_hostile_text_stays_text_and_the_page_is_accessible(member, open_page, scheme):
    transcript = (
        Claude().prompt(HOSTILE).reply(f"# {HOSTILE}\n```py\ndef f(): return 'x', 1 # {HOSTILE}\n```")
    )
    fork = transcript.tail
    transcript.prompt("Wrong").reply("Hm.").rewind_to(fork).prompt("Right").compact(HOSTILE).plan(
        a="completed"
    )
    transcript.call(HOSTILE, {"x": HOSTILE}).result(HOSTILE, failed=True).edit(
        f"{HOSTILE}.py", "x = 1", "y = ''"
    )
    path = f"/sessions/{member.push(transcript.api_error())}?outline=true"
    page = open_page(member, path, color_scheme=scheme, viewport={"width": 1280, "height": 1600})

    for summary in page.locator("article summary").all():
        summary.click()
    expect(page.locator(".parts")).to_have_count(4)
    expect(page.locator("#rail")).to_contain_text("<img src=x")

    expect(page.locator("main img, main a[href^='javascript']")).to_have_count(0)
    violations = Axe().run(page).response["violations"]
    assert [each for each in violations if each["impact"] in ("serious", "critical")] == []
