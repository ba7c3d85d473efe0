"""Tries a Catchup that was installed outside the checkout: `python -m tests.installed PATH/TO/catchup`."""

import re
import sys
import tempfile

from catchup import version
from tests import hub as hubs
from tests.transcripts.claude import Claude

if __name__ == "__main__":
    hubs.CATCHUP[:] = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder, hubs.Hub(folder, watch=True) as hub:
        assert version.commit() in hub.run("--version").stdout
        Claude().prompt("Add a basket").reply("Added.").save(hub.home / ".claude" / "projects" / "shop")
        browser = hub.client()
        assert browser.get(hub.first_link, follow_redirects=True).status_code == 200
        [session] = hubs.wait_for(lambda: browser.get("/api/sessions").json()["sessions"])
        page = browser.get(f"/sessions/{session['id']}").text
        assert "Add a basket" in page
        assets = set(re.findall(r'"(/static/[^"]+)"', page))
        assert {browser.get(asset).status_code for asset in assets} == {200}
    print("The installed Catchup served a session from its own machine.")
