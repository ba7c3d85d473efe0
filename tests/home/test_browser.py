import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.home.pages import asking, begun, finished, running
from tests.hub import wait_for

PHONE = {"width": 390, "height": 800}
HIDE = "Object.defineProperty(document, 'hidden', {get: () => true})"
HOSTILE = '<img src=//elsewhere.test/x onerror="alert(1)"><script>alert(2)</script>'


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


@pytest.mark.parametrize("viewport", [{"width": 1280, "height": 720}, PHONE], ids=["laptop", "phone"])
def test_the_whole_catch_up_works_by_keyboard(member, open_page, viewport):
    member.push(asking("question"))
    member.push(finished("report"))
    working = member.push(running("release"))
    page = open_page(member, viewport=viewport)
    expect(page).to_have_title("(1) Home · Catchup")

    for key, title in (("c", "question"), ("m", "report"), ("s", "release")):
        press(page, key)
        expect(page.get_by_role("heading", name=title, exact=True)).to_be_focused()
        expect(page.locator("#since .summary")).to_be_visible()
    press(page, "j")
    expect(page.get_by_role("heading", name="That is all, with 1 skipped")).to_be_focused()
    press(page, "k")
    expect(page.get_by_role("heading", name="release", exact=True)).to_be_focused()
    press(page, "o")
    page.wait_for_url(f"**/sessions/{working}*")

    page.goto("/")
    expect(page.locator("#needs-you .row:not(.unread)")).to_contain_text("question")
    expect(page.locator("#rest .row.unread")).to_contain_text("report")


def test_catching_up_holds_a_lease_only_on_the_session_on_screen(member, page):
    first, second = member.push(asking("question")), member.push(finished("report"))
    member.push(running("release"))
    leases = []
    page.on(
        "request",
        lambda sent: "/viewers/" in sent.url and leases.append((sent.method, sent.url.split("/")[5])),
    )
    page.goto("/catch-up")
    expect(page.locator("#since")).to_contain_text("Postgres")
    press(page, "j")
    expect(page.locator("#since")).to_contain_text("The report is written.")
    assert list(dict.fromkeys(leases)) == [("PUT", first), ("DELETE", first), ("PUT", second)]


def test_rows_keep_their_places_under_the_keyboard_until_asked(member, page):
    release = running("release")
    member.push(release)
    page.goto("/")
    member.push(finished("report"))
    expect(page.locator(".row-title")).to_have_text(["release", "report"])

    press(page, "j", "j")
    member.push(asking("question"))
    member.push(release.result("ok").reply("Version 2 is out."))
    expect(page.locator("#working .row")).to_contain_text("Version 2 is out.")
    expect(page.locator(".row-title")).to_have_text(["release", "report"])
    expect(page.get_by_role("button", name="Show updates")).to_be_visible()

    press(page, ".")
    expect(page.locator(".row-title")).to_have_text(["question", "report", "release"])
    expect(page.get_by_role("link", name="report", exact=True)).to_be_focused()
    press(page, "M")
    expect(page.locator(".row.unread")).to_have_count(0)


def test_a_filter_goes_into_the_url_and_on_to_the_catch_up(member, page):
    member.push(finished("in shop"))
    member.push(finished("in blog", cwd="/srv/blog"))
    page.goto("/")
    page.get_by_label("Project").select_option("blog")
    expect(page.locator(".row-title")).to_have_text(["in blog"])
    assert page.url.endswith("/?project=blog")
    page.get_by_role("link", name="Catch me up").click()
    expect(page.locator("#progress")).to_have_text("1 of 1")


def test_the_inbox_is_worked_singly_and_in_bulk_by_keyboard(member, page):
    for age, title in enumerate(["fourth", "third", "second", "first"], start=1):
        member.push(asking(title, minutes_ago=age))
    page.goto("/inbox")
    titles = page.locator(".row-title")
    press(page, "j", "s")
    expect(titles).to_have_text(["second", "third", "fourth"])
    expect(titles.first).to_be_focused()
    press(page, "x", "j", "x", "e")
    expect(titles).to_have_text(["fourth"])
    press(page, "d")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()

    page.goto("/inbox?tab=closed")
    press(page, "a", "r")
    expect(page.locator("#inbox-count")).to_have_text("3")
    page.goto("/inbox?tab=snoozed")
    expect(titles).to_have_text(["first"])

    page.goto("/inbox")
    press(page, "j", "o")
    page.wait_for_url("**/sessions/*")
    wait_for(
        lambda: "opened" in [item["status"] for item in member.api.get("/api/inbox-items").json()["items"]]
    )


def test_the_palette_jumps_to_the_message_that_matches(member, page):
    session = member.push(begun("report").reply("The flux capacitor is calibrated."))
    page.goto("/inbox")
    press(page, "Control+k")
    page.keyboard.type("capacitor")
    press(page, "Enter")
    page.wait_for_url(re.compile(f"/sessions/{session}"))
    press(page, "?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_contain_text("Go to the inbox")


def test_ten_hidden_tabs_follow_one_stream_after_the_first_closes_and_notify_once(member, open_page):
    first = open_page(member, None, permissions=["notifications"])
    context = first.context
    context.add_init_script(HIDE)
    shown = []
    context.expose_function("noteShown", lambda title: shown.append(title))
    context.add_init_script(
        "Notification = class extends Notification { constructor(title, options) { super(title, options);"
        " noteShown(`${options.tag} ${title}`) } }"
    )
    first.goto("/")
    first.get_by_role("button", name="Notify me").click()
    expect(first.get_by_role("button", name="Notify me")).to_have_attribute("aria-pressed", "true")
    tabs = [context.new_page() for _ in range(10)]
    for tab in tabs:
        tab.goto("/inbox")
    first.close()

    member.push(asking("question"))
    for tab in tabs:
        expect(tab).to_have_title("(1) Inbox · Catchup")
    # The browser shows one notification for each tag.
    assert [text.split()[1] for text in set(shown)] == ["question"]


def test_a_page_that_lost_its_hub_says_so_and_catches_up_by_itself(start_hub, open_page):
    hub = start_hub()
    page = open_page(hub.owner, allow=["ERR_", "503"])
    expect(page.get_by_text("No sessions yet")).to_be_visible()
    hub.stop()
    expect(page.get_by_text("Disconnected")).to_be_visible()
    hub.start()
    hub.owner.push(asking("question"))
    expect(page.locator("#needs-you")).to_contain_text("question")
    expect(page.get_by_text("Disconnected")).to_be_hidden()


@pytest.mark.parametrize(("theme", "viewport"), [("light", {"width": 1280, "height": 720}), ("dark", PHONE)])
def test_pages_fit_pass_axe_and_keep_hostile_text_as_text(member, open_page, theme, viewport):
    member.push(begun(f"hostile {HOSTILE}", cwd="/srv/<i>x").reply(f"Should I keep {HOSTILE} or drop it?"))
    member.push(begun("broken").api_error())
    member.push(running("release"))
    member.push(finished("report"))
    page = open_page(member, None, color_scheme=theme, viewport=viewport)

    def check(ready):
        expect(page.locator(ready).first).to_contain_text("<img src=")
        assert not page.locator("body :is(img[onerror], script:not([src]), i)").count()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        results = Axe().run(page)
        assert not results.violations_count, results.generate_report()

    for path, ready in {
        "/": ".row",
        "/inbox": ".row",
        "/search?q=hostile": ".row",
        "/catch-up": "#since",
    }.items():
        page.goto(path)
        check(ready)
    press(page, "Control+k")
    page.keyboard.type("hostile")
    check("[role=option]")
