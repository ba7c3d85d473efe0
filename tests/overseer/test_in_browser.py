"""The settings page and the Ask box, on a real hub."""

import pytest
from playwright.sync_api import expect

from tests.hub import Hub
from tests.overseer.test_asking import citing
from tests.standin import HANG, Answer
from tests.transcripts.claude import Claude


@pytest.fixture(scope="module")
def own_hub(tmp_path_factory):
    with Hub(tmp_path_factory.mktemp("hub")) as hub:
        yield hub


def choose(page, model):
    page.get_by_label("URL").fill(model.url)
    page.get_by_label("URL").press("Tab")
    expect(page.get_by_text(f"The back end listed {len(model.models)} models")).to_be_visible()
    page.locator("select[name=model]").select_option("stand-in")


def test_an_admin_finds_tests_and_saves_a_model(own_hub, open_page, model):
    model.models.append({"id": "gpt-4.1"})
    model.default = Answer({"ok": True})
    page = open_page(own_hub.owner, "/settings/summaries")
    page.get_by_label("Back end").select_option("openai")
    choose(page, model)
    page.locator("select[name=model]").select_option("gpt-4.1")
    expect(page.get_by_label("Effort", exact=True)).to_be_disabled()
    page.locator("select[name=model]").select_option("stand-in-large")
    page.get_by_label("Effort", exact=True).select_option("low")
    page.get_by_role("button", name="Test").click()
    expect(page.get_by_text("It works: stand-in-large answered")).to_be_visible()
    assert model.calls[0].body["reasoning_effort"] == "low"
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("region", name="Where your")).to_contain_text(f"127.0.0.1:{model.server_port}")
    page.get_by_role("navigation", name="Summaries").get_by_role("link", name="Spend").click()
    expect(page.get_by_role("row").nth(1)).to_contain_text("stand-in-large")


def test_an_answer_links_its_source_and_closing_the_box_aborts_the_call(own_hub, open_page, model):
    page = open_page(own_hub.owner, "/settings/summaries?backend=openai")
    choose(page, model)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("are saved")).to_be_visible()
    session_id = own_hub.owner.push(Claude().prompt("Pick a <b>queue</b>").reply("Redis or RabbitMQ?"))
    model.script(HANG, citing("RabbitMQ"))
    page.goto("/")
    box = page.get_by_role("textbox", name="Ask the overseer")
    box.fill("What is slow?")
    box.press("Enter")
    [call] = model.wait_for(1)
    page.keyboard.press("Escape")
    assert call.closed.wait(20)

    box.fill("Who needs me?")
    box.press("Enter")
    expect(page.get_by_text("It is about RabbitMQ.")).to_be_visible()
    page.get_by_role("dialog").get_by_role("link", name="Pick a <b>queue</b>").click()
    page.wait_for_url(f"**/sessions/{session_id}*")
