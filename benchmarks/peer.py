"""Catchup beside agentsview, on the same files, in a network namespace that has only loopback.

    python -m benchmarks.peer PROGRAM [FOLDER]

PROGRAM is agentsview, from `pip install agentsview==0.46.1`. FOLDER holds Claude Code transcripts, one
subfolder a project, and is copied. With none, transcripts are invented. It needs Linux, root and Chromium.
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import measuring
from benchmarks.invented import Author
from benchmarks.measuring import MB, duration, medians, row, seconds, until
from benchmarks.products import Agentsview, Catchup
from catchup.server import binaries
from catchup.server.paths import cache_dir
from tests.browser import FLAGS, find_chromium
from tests.transcripts.claude import Claude

Product = Catchup | Agentsview
IDLE_FILES = 5000
IDLE_SECONDS = 120
# agentsview waits five seconds between one sync and the next.
QUIET_SECONDS = 6
BUSY_SECONDS = 2


def compare(work: str, ours: float, theirs: float, shown: Callable[[float], str] = duration) -> None:
    row(work, shown(ours), shown(theirs), f"{ours / theirs:.2f}" if theirs else "")


def cold_import(products: list[Product], size: int) -> None:
    times = []
    for product in products:
        os.sync()
        times.append(seconds(product.import_all))
    compare(f"Cold import of {size / MB:,.0f} MB", *times, lambda t: f"{t:.1f} s, {size / MB / t:.0f} MB/s")
    added = [product.disk_added() for product in products]
    compare("Disk added", *added, lambda n: f"{n / MB:,.0f} MB, {n / size:.0%}")


def restart(products: list[Product]) -> None:
    for product in products:
        product.stop()
    compare("Restart with nothing new", *(seconds(product.start) for product in products))


def reads(products: list[Product], ours: Catchup) -> None:
    [(longest,)] = ours.hub.sql(
        "SELECT source_id FROM sessions_app_session ORDER BY message_count DESC LIMIT 1"
    )
    replies = ours.hub.sql(
        "SELECT text FROM sessions_app_message WHERE kind = 'reply' ORDER BY id LIMIT 3000"
    )
    counted = Counter(word for (text,) in replies for word in sorted(set(re.findall(r"\b[a-z]{5,}\b", text))))
    words = [word for word, _ in counted.most_common()]
    for name, chosen in (("common", words[:5]), ("rare", words[-5:])):
        found = [word for word in chosen if all(product.search(word) for product in products)]
        times = [medians(*(partial(each.search, word) for each in products), times=9) for word in found]
        compare(f"Search, {name} words", *map(statistics.median, zip(*times, strict=True)))
    compare("Session list", *medians(*(product.sessions for product in products)))
    pages = [partial(product.messages, product.id_of(longest)) for product in products]
    compare("A page of messages", *medians(*pages))


class Live:
    """A session that grows by a line at a time."""

    def __init__(self, folder: Path, product: Product) -> None:
        self.folder, self.product = folder / "-srv-live", product
        self.transcript = Author().work(Claude(cwd="/srv/live"), 10)
        self.transcript.save(self.folder)
        until(lambda: product.id_of(self.transcript.session_id))
        self.id = product.id_of(self.transcript.session_id)

    def in_api(self, text: str) -> bool:
        return text in str(self.product.messages(self.id, limit=5))

    def delay(self, shows: Callable[[str], bool], *, every: float, lines: int) -> float:
        """Lines keep to their schedule, whether or not the earlier ones have shown."""
        waiting, delays, due = {}, [], time.monotonic() + every
        while len(delays) < lines:
            if time.monotonic() >= due and len(delays) + len(waiting) < lines:
                text = f"Line {len(self.transcript.records)}."
                self.transcript.reply(text).save(self.folder)
                waiting[text], due = time.monotonic(), due + every
            for text in [text for text in waiting if shows(text)]:
                delays.append(time.monotonic() - waiting.pop(text))
            if time.monotonic() > due + 120:
                raise TimeoutError("An appended line never showed.")
            time.sleep(0.005)
        return statistics.median(delays)


def appends(products: list[Product], ours: Catchup, folder: Path) -> None:
    sessions = [Live(folder, product) for product in products]
    quiet = [each.delay(each.in_api, every=QUIET_SECONDS, lines=5) for each in sessions]
    compare("Appended line, quiet session", *quiet)
    busy = [each.delay(each.in_api, every=BUSY_SECONDS, lines=15) for each in sessions]
    compare("Appended line, one every 2 s", *busy)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS).new_page()
        page.goto(ours.hub.link())
        page.goto(f"{ours.hub.url}/sessions/{sessions[0].id}")
        shows = partial(page.evaluate, "text => document.querySelector('main').innerText.includes(text)")
        on_screen = sessions[0].delay(shows, every=BUSY_SECONDS, lines=15)
    compare("The same, on screen in Catchup against the peer's API", on_screen, busy[1])


def idle(products: list[Product], folder: Path) -> None:
    author = Author(1)
    for _ in range(IDLE_FILES - len(list(folder.rglob("*.jsonl")))):
        transcript = author.session(1, output_lines=1)
        transcript.save(folder / transcript.cwd.replace("/", "-"))
    time.sleep(60)
    before = [measuring.cpu_seconds(product.pid) for product in products]
    time.sleep(IDLE_SECONDS)
    used = [measuring.cpu_seconds(each.pid) - start for each, start in zip(products, before, strict=True)]
    files = len(list(folder.rglob("*.jsonl")))
    compare(f"CPU while idle beside {files:,} files", *used, lambda t: f"{t / IDLE_SECONDS:.2%} of a core")


def enter_namespace() -> None:
    """agentsview fetches prices, so all runs where there is no way out."""
    if "CATCHUP_BENCHMARK_ISOLATED" not in os.environ:
        binaries.program("postgres")
        marks = {"CATCHUP_BENCHMARK_ISOLATED": "1", "CATCHUP_CACHE_DIR": str(cache_dir())}
        os.execvpe("unshare", ["unshare", "--net", *sys.orig_argv], {**os.environ, **marks})
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def main() -> None:
    parser = measuring.arguments(__doc__)
    parser.add_argument("program", type=shutil.which)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--megabytes", type=int, default=256, help="how much to invent")
    parser.add_argument("--quick", action="store_true", help="leave out appends and idling")
    options = parser.parse_args()
    enter_namespace()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder = scratch / "claude" / "projects"
        if options.folder:
            shutil.copytree(options.folder, folder)
        else:
            Author().fill(folder, options.megabytes * MB)
        ours = Catchup(scratch / "catchup", folder)
        products = [ours, Agentsview(scratch / "agentsview", folder, options.program)]
        for product in products:
            stack.callback(product.stop)
        measuring.heading("Work", "Catchup", "agentsview", "Ratio")
        cold_import(products, measuring.size_of(folder))
        restart(products)
        time.sleep(20)
        reads(products, ours)
        if not options.quick:
            appends(products, ours, folder)
            idle(products, folder)


if __name__ == "__main__":
    main()
