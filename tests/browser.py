"""Chromium, for tests of pages. A test fails if a page logs an error or asks anything of another host."""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE_MS = 30_000


def find_chromium():
    return next(
        filter(None, map(shutil.which, [os.environ.get("CATCHUP_TEST_CHROMIUM", ""), *NAMES, MAC_CHROME])),
        None,
    )


@pytest.fixture(scope="module")
def browser():
    """Ends with each file: while Playwright's event loop runs, `asyncio.run` cannot."""
    path = find_chromium()
    if not path and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    assert path, "Chromium is not installed"
    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Django mistakes that loop for asynchronous code of ours.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def open_page(browser):
    """Gives a page signed in as a `tests.hub.Remote`, or a signed-out one for a `Hub`.

    `allow` lists parts of console errors that the test expects. Other options are Playwright's for a context.
    """
    contexts, faults = [], []

    def open_page(visitor, path="/", *, allow=(), **options):
        hub = getattr(visitor, "hub", visitor)
        context = browser.new_context(
            base_url=hub.url, **{"viewport": {"width": 1280, "height": 800}, **options}
        )
        context.set_default_timeout(PATIENCE_MS)
        contexts.append(context)

        def note(fault):
            if not any(part in fault for part in allow):
                faults.append(fault)

        def check_origin(request):
            target = urlsplit(request.url)
            if target.scheme not in ("data", "blob") and target.netloc != urlsplit(hub.url).netloc:
                faults.append(f"Request to another host: {request.url}")

        context.on(
            "console", lambda line: line.type == "error" and note(f"{line.text} ({line.location['url']})")
        )
        context.on("weberror", lambda failure: note(f"Uncaught: {failure.error}"))
        context.on("request", check_origin)
        if visitor is not hub:
            assert context.request.get(visitor.link(), max_redirects=0).status == 302
        page = context.new_page()
        if path:
            page.goto(path)
        return page

    yield open_page
    seen = list(faults)
    for context in contexts:
        context.close()
    assert not seen


@pytest.fixture
def page(open_page, member):
    """A blank page on the shared hub, signed in as `member`. Go somewhere with `page.goto("/path")`."""
    return open_page(member, None)
