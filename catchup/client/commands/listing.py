"""Commands that look across sessions."""

from enum import StrEnum
from typing import Annotated

import typer

from catchup.client import layout, terminal
from catchup.client.commands.options import Agent, Json, Limit, Project
from catchup.client.errors import Exit
from catchup.client.layout import Span

app = typer.Typer()

CATEGORY_STYLES = {"ERROR": "red", "FINALE": "green"}


class State(StrEnum):
    NEEDS_YOU = "needs_you"
    FAILED = "failed"
    DONE = "done"
    STALE = "stale"
    WORKING = "working"


@app.command("list")
def list_sessions(
    text: Annotated[str, typer.Argument(help="Only those with this in their title or project.")] = "",
    project: Project = "",
    agent: Agent = "",
    state: Annotated[State | None, typer.Option(help="Only in this state.")] = None,
    limit: Limit = 50,
    as_json: Json = False,
) -> None:
    """List sessions, latest activity first."""
    from catchup.client.api import Api

    found = Api().sessions(limit, q=text, project=project, agent=agent, state=state)
    if as_json:
        return terminal.show(found)
    if not found["sessions"]:
        filtered = text or project or agent or state
        return terminal.warn(
            "No session matches." if filtered else "No sessions yet. `catchup push` adds some."
        )
    rows = [
        [
            layout.short_id(each["id"]),
            layout.state(each["state"]),
            Span(each["unread"] or "", "blue"),
            Span(layout.age(each["lastActivityAt"]), "dim"),
            Span(each["project"]),
            Span(each["agent"], "dim"),
            Span(each["title"]),
        ]
        for each in found["sessions"]
    ]
    layout.print_table(["ID", "STATE", "NEW", "ACTIVE", "PROJECT", "AGENT", "TITLE"], rows)
    _say_if_more(found)


@app.command()
def inbox(
    team: Annotated[bool, typer.Option("--team", help="Add the sessions that others share.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Add items that were dealt with.")] = False,
    limit: Limit = 50,
    as_json: Json = False,
) -> None:
    """List what needs you, most urgent first."""
    from catchup.client.api import Api

    query = {"activeOnly": "false" if everything else "true", "scope": "team" if team else None}
    found = Api().collect("/api/inbox-items", "items", limit, **query)
    if as_json:
        return terminal.show(found)
    if not found["items"]:
        return terminal.warn("Nothing needs you.")
    records = [
        (
            [
                layout.short_id(each["relatedSessionId"]),
                Span(each["category"], f"bold {CATEGORY_STYLES.get(each['category'], 'yellow')}"),
                Span(each["status"], "dim"),
                Span(each["title"], "bold"),
            ],
            [[Span(each["summary"])], [Span(each["suggestedAction"] or "", "dim")]],
        )
        for each in found["items"]
    ]
    layout.print_records(records)
    _say_if_more(found)


@app.command()
def search(
    words: Annotated[list[str], typer.Argument(help="Words, parts of paths, or a phrase in quotes.")],
    project: Project = "",
    agent: Agent = "",
    limit: Limit = 20,
    as_json: Json = False,
) -> None:
    """Search every session that you may see. Exits 3 if nothing is found."""
    from catchup.client.api import Api

    found = Api().collect("/api/search", "hits", limit, q=" ".join(words), project=project, agent=agent)
    if as_json:
        return terminal.show(found)
    if not found["hits"]:
        terminal.warn("Nothing found.")
        raise typer.Exit(Exit.NOT_FOUND)
    records = [
        (
            [
                layout.short_id(hit["sessionId"]),
                layout.short_id(hit["messageId"] or ""),
                Span(hit["title"], "bold"),
            ],
            [[Span(hit["snippet"])]],
        )
        for hit in found["hits"]
    ]
    layout.print_records(records)
    _say_if_more(found)


@app.command()
def mcp() -> None:
    """Serve the hub's read-only tools to an agent, by MCP over standard input and output."""
    import asyncio

    from catchup.client import mcp_server

    asyncio.run(mcp_server.serve())


def _say_if_more(found: dict[str, object]) -> None:
    if found.get("next"):
        terminal.warn("There are more. --limit shows them.")
