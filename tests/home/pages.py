"""Sessions in each state, and what the home page makes of them."""

import re
from datetime import UTC, datetime, timedelta
from html import unescape

from tests.transcripts.claude import Claude


def begun(title, *, minutes_ago=5, **options):
    return Claude(start=datetime.now(UTC) - timedelta(minutes=minutes_ago), **options).prompt(title)


def asking(title, **options):
    return begun(title, **options).reply("Should I use Postgres or SQLite?")


def finished(title, **options):
    return begun(title, **options).reply("The report is written.")


def running(title, **options):
    return begun(title, **options).call("Bash", {"command": "make release"})


def groups(member, query=""):
    """The titles in each group that has any."""
    response = member.browser.get(f"/{query}")
    assert response.status_code == 200
    sections = re.findall(r'<section id="([\w-]+)"(.*?)</section>', response.text, re.DOTALL)
    titles = {name: re.findall(r'class="row-title[^>]*>(.*?)</a>', html) for name, html in sections}
    return {name: [unescape(title) for title in found] for name, found in titles.items() if found}
