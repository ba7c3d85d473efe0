"""Takes the README's screenshots from a scratch demo hub: `.venv/bin/python -m scripts.screenshots`."""

import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser import FLAGS, find_chromium
from tests.hub import Hub

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Hub(folder, "--demo") as hub,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
        page = browser.new_page(viewport={"width": 1360, "height": 790})
        page.goto(hub.first_link)
        page.wait_for_selector("#inbox-count:visible")
        page.screenshot(path=IMAGES / "home.png")

        session = page.get_by_role("link", name="Stop double charges").get_attribute("href")
        page.goto(f"{hub.url}{session}?outline=true")
        page.get_by_role("button", name="Session summary").click()
        page.wait_for_selector(".summary")
        page.mouse.move(0, 0)
        page.screenshot(path=IMAGES / "session.png")


if __name__ == "__main__":
    main()
