"""The summary strip, in Chromium, on a running hub."""

import pytest
from playwright.sync_api import expect

from tests.hub import Hub, wait_for
from tests.standin import StandIn
from tests.summaries.planted import answer
from tests.transcripts.claude import Claude

HIDE = """hidden => {
    Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
    document.dispatchEvent(new Event("visibilitychange", {bubbles: true}));
}"""


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with StandIn() as model, Hub(tmp_path_factory.mktemp("hub"), **model.environment) as hub:
        yield hub, model


@pytest.fixture
def model(running):
    _, model = running
    model.calls.clear()
    model.default = answer()
    return model


@pytest.fixture
def member(running):
    return running[0].person()


def toggle(page):
    page.get_by_role("button", name="Session summary").click()


def section(page, name):
    return page.locator("#summary").get_by_role("region", name=name, exact=True)


def test_open_jump_close_append_and_reopen_shows_only_the_new_work(member, model, open_page):
    transcript = (
        Claude().prompt("GOAL: ship the cart.").reply("STEP: wrote <img src=x> early.").prompt("More")
    )
    for number in range(150):
        transcript.shell(f"echo {number}")
    session_id = member.push(transcript.reply("STEP: finished."))
    page = open_page(member, f"/sessions/{session_id}")
    expect(page.locator("#summary")).to_contain_text("151 messages to catch up on")
    assert model.calls == []

    toggle(page)
    expect(section(page, "Goal")).to_contain_text("ship the cart")
    early = section(page, "Since you last looked").get_by_role("link", name="wrote <img src=x> early")
    early.click()
    expect(page.locator(f"#m-{early.get_attribute('data-jump')}")).to_be_in_viewport()

    toggle(page)
    expect(page.locator("#summary")).to_contain_text("Nothing new")
    member.push(transcript.prompt("Again").reply("STEP: polished."))
    expect(page.locator("#summary")).to_contain_text("1 message to catch up on")
    toggle(page)
    for _ in ("as opened", "after a reload"):
        expect(section(page, "Since you last looked").locator(".summary-text")).to_have_text(["polished"])
        expect(section(page, "Timeline").get_by_role("listitem")).to_have_count(3)
        page.reload()
    assert len(model.calls) == 2


def test_facts_show_at_once_and_hiding_idling_or_closing_aborts_the_call(member, model, open_page):
    model.default = answer(hold=True)
    session_id = member.push(Claude().prompt("Fix it").edit("/srv/shop/cart.py").reply("All tests pass."))
    page = open_page(member, None)
    page.clock.install()
    page.goto(f"/sessions/{session_id}")
    toggle(page)
    expect(section(page, "Files changed")).to_contain_text("cart.py")
    expect(section(page, "Now")).to_contain_text("No test run appears")

    def aborted(number, action):
        call = model.wait_for(number)[-1]
        assert call.running
        action()
        wait_for(lambda: page.wait_for_timeout(20) or call.closed.is_set())

    aborted(1, lambda: page.evaluate(HIDE, True))
    page.evaluate(HIDE, False)
    aborted(2, lambda: page.clock.fast_forward("11:00"))
    expect(page.locator("#summary")).to_contain_text("Paused")
    page.mouse.move(300, 300)
    aborted(3, lambda: toggle(page))
    assert member.api.get(f"/api/sessions/{session_id}").json()["unread"] == 2
