import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.transcripts.claude import Claude

HOSTILE = "<img src=x onerror=alert(1)>"
PAGES = ["/account", "/people", "/machines", "/sharing", "/pair", "/settings/summaries", "/settings/spend"]


@pytest.mark.parametrize(("theme", "width"), [("light", 390), ("dark", 1280)])
def test_pages_fit_pass_axe_and_keep_names_as_text(hub, open_page, theme, width):
    admin = hub.person(admin=True)
    admin.push(Claude(cwd=f"/srv/{HOSTILE}").prompt(HOSTILE))
    look = {"color_scheme": theme, "viewport": {"width": width, "height": 800}}
    for visitor, paths in ((admin, PAGES), (hub, ["/sign-in"])):
        page = open_page(visitor, None, **look)
        for path in paths:
            assert page.goto(path).ok
            assert not page.locator("img[onerror]").count(), path
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
            results = Axe().run(page)
            assert not results.violations_count, f"{path}: {results.generate_report()}"
