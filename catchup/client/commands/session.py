"""Commands about one session."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from catchup.client import layout, terminal
from catchup.client.commands.options import Json, SessionId, Thread
from catchup.client.errors import Exit, Failure

app = typer.Typer()

SLOW_SECONDS = 600


class ExportFormat(StrEnum):
    MARKDOWN = "markdown"
    TRANSCRIPT = "transcript"


@app.command()
def show(
    reference: SessionId,
    thread: Thread = "",
    fold: Annotated[bool, typer.Option(help="Have the model summarise what is new.")] = True,
    mark_seen: Annotated[
        bool | None, typer.Option(help="Count what is shown as seen. By default, only on a terminal.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Catch up on one session. Ctrl-C cancels the fold."""
    from catchup.client import briefing, viewer
    from catchup.client.api import Api

    api = Api()
    session = api.session(reference)
    path, thread_id = f"/api/sessions/{session['id']}", api.thread_id(session, thread)
    with layout.spinner() as tell:
        summary = (
            viewer.view(api, path, thread_id, tell) if fold else api.get(f"{path}/summary", thread=thread_id)
        )
    if as_json:
        terminal.show({"session": session, **summary})
    else:
        layout.print_lines(briefing.lines(session, summary, api.link(session["id"])))
    through = summary["seen"]["throughMessageId"]
    if through and (sys.stdout.isatty() and not as_json if mark_seen is None else mark_seen):
        api.call("PUT", f"{path}/seen", {"messageId": through})
    if summary["status"] == "failed":
        raise typer.Exit(Exit.FAILED)


@app.command()
def pin(
    reference: SessionId,
    message: Annotated[
        str, typer.Argument(help="A message's id, a prefix, or its number. Without it, list the pins.")
    ] = "",
    note: Annotated[str, typer.Option("--note", "--summary", help="Why it matters.")] = "",
    remove: Annotated[bool, typer.Option("--remove", help="Unpin it.")] = False,
    thread: Thread = "",
    as_json: Json = False,
) -> None:
    """Pin a message, or list a session's pins."""
    from catchup.client.api import Api

    if not message and (note or remove):
        raise typer.BadParameter("Name the message.")
    api = Api()
    session = api.session(reference)
    path = f"/api/sessions/{session['id']}/pins"
    if not message:
        found = api.collect(path, "pins", sys.maxsize)
        if as_json:
            return terminal.show(found)
        rows = [[layout.short_id(each["messageId"]), layout.Span(each["summary"])] for each in found["pins"]]
        return layout.print_table(["MESSAGE", "PIN"], rows) if rows else terminal.warn("Nothing is pinned.")
    message_id = api.message_id(session, message, api.thread_id(session, thread))
    if remove:
        answer = api.call("DELETE", f"{path}/{message_id}")
    else:
        answer = api.call("POST", path, {"messageId": message_id} | ({"summary": note} if note else {}))
    said = f"{'Unpinned' if remove else 'Pinned'} {api.link(session['id'], message_id)}"
    terminal.show(answer or {} if as_json else said)


@app.command()
def export(
    reference: SessionId,
    format: Annotated[
        ExportFormat, typer.Option(help="Markdown to read, or the transcript as stored.")
    ] = ExportFormat.MARKDOWN,
    thread: Thread = "",
    as_json: Json = False,
) -> None:
    """Write a session to standard output."""
    from catchup.client.api import Api
    from catchup.client.connection import with_query

    api = Api(SLOW_SECONDS)
    session = api.session(reference)
    path = f"/api/sessions/{session['id']}/export"
    chunks = api.stream(with_query(path, format=format, thread=api.thread_id(session, thread)))
    if as_json:
        terminal.show(
            {"session": session, "format": format, "text": b"".join(chunks).decode(errors="replace")}
        )
    elif format == ExportFormat.TRANSCRIPT and not sys.stdout.isatty():
        sys.stdout.buffer.writelines(chunks)
    else:
        terminal.relay(chunks)


@app.command()
def share(
    reference: SessionId,
    project: Annotated[
        bool, typer.Option("--project", help="All your sessions in its project, past and future.")
    ] = False,
    stop: Annotated[bool, typer.Option("--stop", help="Make it private again.")] = False,
    as_json: Json = False,
) -> None:
    """Show one of your sessions to the team."""
    from catchup.client.api import Api

    api = Api()
    session = api.session(reference)
    answer = api.call(
        "PUT", f"/api/sessions/{session['id']}/sharing", {"shared": not stop, "project": project}
    )
    what = f"Your work in {terminal.safe_line(session['project'])}" if project else api.link(session["id"])
    terminal.show(answer if as_json else f"{what} is now {'private' if stop else 'shared with the team'}.")


@app.command()
def purge(
    reference: SessionId,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    as_json: Json = False,
) -> None:
    """Remove one of your sessions from the hub for good. The agent's own file is not touched."""
    from catchup.client.api import Api

    api = Api(SLOW_SECONDS)
    session = api.session(reference)
    name = f"{session['id']} ({terminal.safe_line(session['title'])})"
    if not yes and not terminal.is_interactive():
        raise Failure(f"Purging {name} cannot be undone. Pass --yes to do it.")
    if not yes:
        typer.confirm(f"Purge {name}? It cannot be undone, and will not be uploaded again.", abort=True)
    api.call("DELETE", f"/api/sessions/{session['id']}")
    terminal.show({"purged": session["id"]} if as_json else f"Purged {name}.")
