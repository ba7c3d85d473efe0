"""The Session Log in Chromium, on a running hub."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.events.ask import notify
from tests.transcripts.claude import Claude

PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True}


@pytest.fixture
def claude():
    """Its first turn lies far outside both the loaded messages and the first page of the log."""
    claude = Claude(start=datetime.now(UTC) - timedelta(minutes=20)).prompt("Begin")
    claude.reply(
        "The plan is at https://example.org/plan" + notify(status="done", summary="Wrote the Roadmap")
    )
    for number in range(120):
        claude.prompt(f"Step {number}").reply(f"Finished step {number}.")
    return claude.prompt("Last").reply("See https://example.org/result")


def rows(page):
    return page.locator("#log .log-row")


def message(page, text):
    return page.locator("article", has_text=text)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


@pytest.mark.parametrize("device", [{}, PHONE], ids=["laptop", "phone"])
def test_a_row_jumps_to_an_unloaded_message_and_the_panel_stays_open(open_page, member, claude, device):
    page = open_page(member, f"/sessions/{member.push(claude)}?log=true", **device)
    expect(rows(page)).to_have_count(50)
    expect(message(page, "The plan is at")).to_have_count(0)
    page.get_by_label("Filter the log").fill("ROADMAP")
    expect(rows(page)).to_have_count(1)
    rows(page).click()
    expect(message(page, "The plan is at")).to_be_in_viewport(ratio=0.9)
    expect(message(page, "The plan is at")).not_to_contain_text("AGENT_NOTIFY_SUMMARY")
    expect(rows(page)).to_be_in_viewport()
    message(page, "The plan is at").click(trial=True)


def test_a_link_opens_outside_and_its_row_jumps(open_page, member, claude):
    page = open_page(member, f"/sessions/{member.push(claude)}?log=true")
    open_tab(page, "Links")
    expect(rows(page).locator(".log-url")).to_have_text(["example.org/result", "example.org/plan"])
    link = rows(page).last.locator(".log-url")
    expect(link).to_have_attribute("href", "https://example.org/plan")
    expect(link).to_have_attribute("target", "_blank")
    link.click(trial=True)
    page.get_by_label("Filter the log").fill("org/PLAN")
    expect(rows(page)).to_have_count(1)
    rows(page).click(position={"x": 200, "y": 10})
    expect(message(page, "The plan is at")).to_be_in_viewport()


def test_a_pin_shows_live_in_a_second_browser_and_survives_a_reload(open_page, member, claude):
    address = f"/sessions/{member.push(claude)}?log=true"
    here, there = open_page(member, address), open_page(member, address)
    open_tab(there, "Pinned")
    expect(there.get_by_text("Nothing is pinned")).to_be_visible()
    message(here, "example.org/result").hover()
    message(here, "example.org/result").get_by_role("button", name="Pin").click()
    expect(rows(there)).to_contain_text(f"Pinned by {member.name}")
    expect(message(there, "example.org/result").locator("[data-pin]")).to_have_text("Pinned")

    here.reload()
    expect(message(here, "example.org/result").locator("[data-pin]")).to_have_text("Pinned")
    open_tab(here, "Pinned")
    expect(rows(here)).to_contain_text(["See https://example.org/result"])
    here.get_by_label("Filter the log").fill("nowhere")
    expect(here.get_by_text("Nothing in this tab matches")).to_be_visible()

    rows(there).get_by_role("button", name="Unpin").click()
    expect(rows(there)).to_have_count(0)
    expect(message(here, "example.org/result").locator("[data-pin]")).to_have_text("Pin")


def test_older_rows_load_on_demand_and_stay_when_news_arrives(open_page, member, claude):
    page = open_page(member, f"/sessions/{member.push(claude)}?log=true")
    page.get_by_role("button", name="Show older").click()
    expect(rows(page)).to_have_count(100)
    being_read = rows(page).filter(has_text="Finished step 30.")
    being_read.scroll_into_view_if_needed()
    top = being_read.bounding_box()["y"]
    member.push(claude.prompt("More").reply("Brand new."))
    expect(rows(page).first).to_contain_text("Brand new.")
    assert being_read.bounding_box()["y"] == pytest.approx(top, abs=1)


def test_the_log_and_the_outline_open_apart_and_a_posted_row_is_plain_text(open_page, member):
    session_id = member.push(Claude().prompt("Begin"))
    page = open_page(member, f"/sessions/{session_id}?outline=true")
    expect(page.locator("#log")).to_be_hidden()
    page.get_by_role("button", name="Session Log", exact=True).click()
    expect(page).to_have_url(re.compile("log=true"))
    expect(page.get_by_text("No events yet")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("No links yet")).to_be_visible()
    page.keyboard.press("ArrowLeft")

    event = {"eventType": "failed", "summary": "<b>CI</b>", "payload": {"url": "javascript:alert(1)"}}
    member.api.post(
        "/api/system-events", json={"relatedSessionId": session_id, "idempotencyKey": "1", **event}
    )
    expect(rows(page)).to_contain_text("<b>CI</b>")
    expect(rows(page).locator("a")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(page.locator("#log")).to_be_hidden()
    expect(page.locator("#outline")).to_be_visible()
