"""One session's summary as lines for a terminal."""

from collections.abc import Iterator, Sequence

from catchup.client.api import Data
from catchup.client.layout import INDENT, Line, Span, age, state
from catchup.client.terminal import count

LATEST_FACTS = 8
PLAN_MARKS = {"completed": "[x]", "in_progress": "[>]"}
KIND_STYLES = {"error": "red", "needs-input": "yellow", "milestone": "green"}


def lines(session: Data, summary: Data, link: str) -> list[Line]:
    about = [session["project"], session["agent"], session["owner"], age(session["lastActivityAt"])]
    result: list[Line] = [
        [Span(session["title"] or session["sourceId"], "bold")],
        [state(session["state"]), Span("· " + " · ".join(filter(None, [*about, summary["hint"]])), "dim")],
    ]
    for heading, rows in (*_ledger(summary), *_facts(summary)):
        if rows:
            result += [[], [Span(heading, "bold")], *([INDENT, *row] for row in rows)]
    return [*result, [], *_footer(summary), [Span(link, "dim")]]


def _ledger(summary: Data) -> Iterator[tuple[str, list[Line]]]:
    if ledger := summary["ledger"]:
        partial = " (partial)" if summary["seen"]["partial"] else ""
        yield "Now", _items([ledger["now"]])
        yield f"Since you last looked{partial}", _items(summary["sinceLastSeen"]) or [[Span("Nothing new.")]]
        yield "Goal", _items([ledger["goal"]])
        for section in ("plan", "done", "blockers", "decisions"):
            yield section.capitalize(), _items(ledger[section])


def _facts(summary: Data) -> Iterator[tuple[str, list[Line]]]:
    facts = summary["facts"]
    if not summary["ledger"]:
        yield "Last prompt", _items([facts["lastPrompt"]])
        yield "Last reply", _items([facts["lastReply"]])
    claims = [{**claim, "doubts": [claim["doubt"]]} for claim in summary["claims"]]
    yield "Claims that the tool calls do not back", _items(claims)
    steps = facts["plan"]["steps"] if facts["plan"] else []
    yield "The agent's own plan", [[Span(PLAN_MARKS.get(s["status"], "[ ]")), Span(s["text"])] for s in steps]
    for heading, key in (("Last test run", "lastTest"), ("Last build", "lastBuild")):
        if run := facts[key]:
            yield (
                heading,
                [[Span("failed", "red") if run["failed"] else Span("passed", "green"), *_item(run)]],
            )
    for heading, key in (
        ("Commands that failed", "failedCommands"),
        ("Commits", "commits"),
        ("Pull requests", "pullRequests"),
        ("Files changed", "filesChanged"),
    ):
        earlier = len(facts[key]) - LATEST_FACTS
        more: list[Line] = [[Span(f"and {earlier} earlier", "dim")]] if earlier > 0 else []
        yield heading, _items(facts[key][-LATEST_FACTS:]) + more


def _items(items: Sequence[Data | None]) -> list[Line]:
    return [_item(item) for item in items if item]


def _item(item: Data) -> Line:
    kind = [Span(f"{item['kind']}:", KIND_STYLES.get(item["kind"], "dim"))] if "kind" in item else []
    notes = [Span(f"({doubt['text']})", "yellow") for doubt in item.get("doubts", [])]
    notes += [Span("(superseded)", "dim")] if item.get("superseded") else []
    return [*kind, Span(item["text"]), *notes, Span(f"#{item['index']}", "dim")]


def _footer(summary: Data) -> Iterator[Line]:
    if summary["ledger"]:
        coverage = summary["coverage"]
        covered = sum(each["last"] - each["first"] + 1 for each in coverage["ranges"])
        total = count(summary["messageCount"], "message")
        yield [Span(f"Covers {covered:,} of {total}. Written by {', '.join(coverage['models'])}.", "dim")]
    elif summary["status"] != "unavailable":
        yield [Span("These are facts read from the transcript, with no model.", "dim")]
    if summary["error"]:
        yield [Span(summary["error"], "red")]
    if summary["advice"]:
        yield [Span(summary["advice"], "dim")]
