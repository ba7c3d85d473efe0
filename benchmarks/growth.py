"""Times every interface on two hubs: one has ten times the sessions, and a session ten times as long.

python -m benchmarks.growth [--sessions 300] [--messages 5000] [--events 100000]
"""

import asyncio
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import count

from mcp import Client, StdioServerParameters

from benchmarks import measuring
from benchmarks.invented import MESSAGES_PER_TURN, WORDS, Author
from benchmarks.measuring import duration, medians, row, until
from tests.client.helpers import running
from tests.hub import CATCHUP, Hub
from tests.standin import StandIn

COMMON, RARE = WORDS[0], WORDS[-1]
PAGES = {
    "Home": "/",
    "Catch me up": "/catch-up",
    "Inbox": "/inbox",
    "Search, a common word": f"/search?q={COMMON}",
    "Search, a rare word": f"/search?q={RARE}",
    "Session": "/sessions/{id}",
    "Older messages": "/sessions/{id}/messages?before=500",
    "Outline": "/sessions/{id}/outline/0",
    "Log": "/sessions/{id}/log",
    "Summary": "/sessions/{id}/summary",
    "Files changed": "/sessions/{id}/files",
    "Find in session": f"/sessions/{{id}}/find?find={RARE}",
    "Sharing": "/sharing",
    "Machines": "/machines",
    "Spend": "/settings/spend",
}
ROUTES = [
    "sessions",
    "sessions/{id}",
    "sessions/{id}/messages",
    "sessions/{id}/rail",
    "sessions/{id}/summary",
    "sessions/{id}/pins",
    "system-events",
    "system-events?sessionId={id}&tab=all",
    "inbox-items",
    "briefing/attention",
    "sessions/{id}/export",
]
COMMANDS = ["list", "inbox", f"search {COMMON}", "show {id} --no-fold", "push {folder}"]
ABOUT = {"sessionId": "{id}"}
TOOLS = {
    "search": {"query": COMMON},
    "get_session_summary": ABOUT,
    "query_events": {},
    "query_inbox": {},
    "get_session_state": ABOUT,
    "get_session_recent_output": ABOUT,
    "get_worker_health": ABOUT,
    "explain_priority": ABOUT,
    "list_active_workers": {},
    "search_peers": {"query": "project3"},
}
ADMIN = {"list": "", "by type": "?event_type=failed", "search": "?q=4242"}
MORE_EVENTS = """
    INSERT INTO events_app_event OVERRIDING SYSTEM VALUE
    SELECT (jsonb_populate_record(one, jsonb_build_object(
        'id', 1000000000 + n, 'idempotency_key', 'bulk:' || n, 'summary', 'Run ' || n || ' ' || md5(n::text)
    ))).* FROM (SELECT e FROM events_app_event e LIMIT 1) AS model (one), generate_series(1, %s) n
"""


class Fleet:
    """A hub with many short sessions and one long one."""

    def __init__(self, hub: Hub, sessions: int, messages: int) -> None:
        self.hub, self.person, author = hub, hub.owner, Author()
        self.folder = hub.folder / "transcripts"
        for _ in range(sessions):
            author.session(4, output_lines=10).save(self.folder)
        self.long = author.session(messages // MESSAGES_PER_TURN, output_lines=10)
        self.long.prompt(RARE).reply("Which should I use?").save(self.folder)
        self.person.run("push", self.folder)
        hub.sql("VACUUM ANALYZE")
        found = self.person.api.get("/api/sessions", params={"sourceId": self.long.session_id})
        self.id = found.json()["sessions"][0]["id"]
        self.browser = hub.client()
        self.browser.get(self.person.link())
        self.unpinned = [each["id"] for each in self.get("/api/sessions/{id}/messages").json()["messages"]]
        self.long.records.clear()
        self.numbers = count()

    def fill(self, text: str) -> str:
        return text.format(id=self.id, folder=self.folder)

    def get(self, path: str):
        client = self.person.api if path.startswith("/api/") else self.browser
        return client.get(self.fill(path)).raise_for_status()

    def run(self, command: str) -> None:
        self.person.run(*self.fill(command).split())

    def pin(self) -> None:
        body = {"messageId": self.unpinned.pop()}
        self.person.api.post(f"/api/sessions/{self.id}/pins", json=body).raise_for_status()

    def append(self) -> None:
        """With `catchup push --watch` running."""
        text = f"Line {next(self.numbers)}."
        with (self.folder / self.long.name).open("ab") as file:
            file.write(bytes(self.long.reply(text)))
        self.long.records.clear()
        until(lambda: text in self.get("/api/sessions/{id}/messages?limit=1").text)

    def wait_for_now(self) -> float:
        lease = f"/api/sessions/{self.id}/summary/viewers/benchmark"
        start = time.perf_counter()
        self.person.api.put(lease)
        until(lambda: (self.get("/api/sessions/{id}/summary").json()["ledger"] or {}).get("now"))
        taken = time.perf_counter() - start
        self.person.api.delete(lease)
        time.sleep(1)
        self.hub.sql("TRUNCATE summaries_app_fold CASCADE")
        return taken

    async def time_tools(self) -> list[float]:
        server = StdioServerParameters(
            command=CATCHUP[0], args=[*CATCHUP[1:], "mcp"], env=self.person.environment
        )
        times = []
        async with Client(server) as client:
            for name, given in TOOLS.items():
                taken = []
                for _ in range(15):
                    start = time.perf_counter()
                    result = await client.call_tool(
                        name, {key: self.fill(each) for key, each in given.items()}
                    )
                    taken.append(time.perf_counter() - start)
                    assert not result.is_error, result
                times.append(statistics.median(taken))
        return times


def report(name: str, small: float, large: float) -> None:
    row(name, duration(small), duration(large), f"{large / small:.1f}")


def time_all(fleets: list[Fleet], events: int) -> None:
    def compare(name: str, work: Callable[..., object], *given: str, times: int = 15) -> None:
        report(name, *medians(*(partial(work, fleet, *given) for fleet in fleets), times=times))

    for name, path in PAGES.items():
        compare(f"Page: {name}", Fleet.get, path)
    for path in ROUTES:
        compare(f"`GET /api/{path}`", Fleet.get, f"/api/{path}", times=7)
    for command in COMMANDS:
        compare(f"`catchup {command.split()[0]}`", Fleet.run, command, times=5)
    for name, *times in zip(TOOLS, *(asyncio.run(fleet.time_tools()) for fleet in fleets), strict=True):
        report(f"MCP `{name}`", *times)
    compare("A pin", Fleet.pin)
    with ExitStack() as stack:
        for fleet in fleets:
            stack.enter_context(running(fleet.person.environment, "push", "--watch", fleet.folder))
        compare("An append, until the API shows it", Fleet.append)
    waits = [[fleet.wait_for_now() for fleet in fleets] for _ in range(7)]
    report('Opening a summary, until "Now"', *map(statistics.median, zip(*waits, strict=True)))
    for fleet, scale in zip(fleets, (1, 10), strict=True):
        fleet.hub.sql(MORE_EVENTS, events * scale)
        fleet.hub.sql("VACUUM ANALYZE events_app_event")
    for name, query in ADMIN.items():
        compare(f"Admin site, events: {name}", Fleet.get, f"/admin/events_app/event/{query}", times=5)


def main() -> None:
    parser = measuring.arguments(__doc__)
    for name, default in {"sessions": 300, "messages": 5000, "events": 100_000}.items():
        parser.add_argument(f"--{name}", type=int, default=default, help="on the small hub")
    options = parser.parse_args()
    with ExitStack() as stack:
        model, fleets = stack.enter_context(StandIn()), []
        for scale in (1, 10):
            scratch = stack.enter_context(tempfile.TemporaryDirectory())
            hub = Hub(scratch, **model.environment, CATCHUP_BUDGET_PERSON_TOKENS="1000000000")
            fleets.append(Fleet(stack.enter_context(hub), options.sessions * scale, options.messages * scale))
        measuring.heading("Work", "Small", "Ten times", "Ratio")
        time_all(fleets, options.events)


if __name__ == "__main__":
    main()
