"""The commands that run on the hub's machine. Each imports what it needs, so the client starts quickly."""

import os
from pathlib import Path
from typing import Annotated

import typer

from catchup.server.errors import explained
from catchup.server.people_commands import token_commands, user_commands

PANEL = "On the hub's machine"
DEFAULT_PORT = 8765

Host = Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 for all.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on; 0 for any free one.")]

app = typer.Typer()
app.add_typer(user_commands, name="user", rich_help_panel=PANEL)
app.add_typer(token_commands, name="token", rich_help_panel=PANEL)


@app.command(rich_help_panel=PANEL)
def serve(
    host: Host = "127.0.0.1",
    port: Port = DEFAULT_PORT,
    url: Annotated[
        str, typer.Option(envvar="CATCHUP_PUBLIC_URL", help="Where people reach the hub, if by another name.")
    ] = "",
    tls: Annotated[bool, typer.Option("--tls", help="Serve HTTPS with a private certificate.")] = False,
    watch: Annotated[bool, typer.Option(help="Upload this machine's agent sessions.")] = True,
    browser: Annotated[bool, typer.Option(help="Open the hub in a browser.")] = True,
    demo: Annotated[
        bool, typer.Option("--demo", help="Show invented sessions, apart from real ones.")
    ] = False,
) -> None:
    """Run the whole hub: PostgreSQL, Redis, the web server, a worker and the collector."""
    _require_posix()
    from catchup.server.serve import serve

    with explained():
        serve(host=host, port=port, url=url, tls=tls, watch=watch, browser=browser, demo=demo)


@app.command(rich_help_panel=PANEL)
def web(
    host: Host = "127.0.0.1",
    port: Port = DEFAULT_PORT,
    fd: Annotated[int | None, typer.Option(hidden=True)] = None,
    tls: Annotated[bool, typer.Option("--tls", hidden=True)] = False,
) -> None:
    """Run one web process of a team hub."""
    import socket

    from catchup.server import address, folder, web

    with explained(), folder.visit(lasting=True):
        web.run(address.listen(host, port) if fd is None else socket.socket(fileno=fd), tls=tls)


@app.command(rich_help_panel=PANEL)
def worker(
    threads: Annotated[
        int, typer.Option(min=1, envvar="CATCHUP_WORKER_THREADS", help="How many tasks run at once.")
    ] = 32,
) -> None:
    """Run one worker of a team hub."""
    from catchup.server import folder, worker

    with explained(), folder.visit(lasting=True):
        worker.run(threads=threads)


@app.command(rich_help_panel=PANEL)
def rebuild() -> None:
    """Recreate messages, search, state and the inbox from the stored transcripts and events."""
    from django.core.management import call_command

    from catchup.server import management

    with management.hub():
        call_command("rebuild")


@app.command(rich_help_panel=PANEL)
def backup(
    path: Annotated[Path, typer.Argument(help="The file to write, or a folder to put it in.")] = Path(),
) -> None:
    """Write everything that the hub holds to one file. The hub may be running."""
    from catchup.server import backup, management

    with management.hub():
        typer.echo(backup.write(path))


@app.command(rich_help_panel=PANEL)
def restore(
    path: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A file from `catchup backup`.")],
    replace: Annotated[bool, typer.Option("--replace", help="Discard what this hub holds now.")] = False,
) -> None:
    """Make this hub a copy of a backup. The hub may be running."""
    from catchup.server import management

    with management.hub():
        from catchup.server import restore

        manifest = restore.load(path, replace=replace)
    typer.echo(f"Restored the backup of {manifest.made_at:%Y-%m-%d %H:%M} UTC.")
    typer.echo("Device tokens and passwords are the backup's. Sign in again: `catchup user link NAME`.")


@app.command(rich_help_panel=PANEL)
def certificate(
    url: Annotated[str, typer.Option(envvar="CATCHUP_PUBLIC_URL", help="Where people reach the hub.")] = "",
) -> None:
    """Make the hub's private certificate if it has none, and print its fingerprint."""
    from urllib.parse import urlsplit

    from catchup.server import address, certificate, folder

    with explained():
        url = address.check_public_url(url or folder.recall().get("CATCHUP_PUBLIC_URL", ""))
    typer.echo(certificate.obtain([str(urlsplit(url).hostname)]).pairing_instructions(url))


@app.command(
    rich_help_panel=PANEL,
    add_help_option=False,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
def manage(context: typer.Context) -> None:
    """Run a Django management command, as manage.py does in a checkout."""
    from catchup.server import management

    management.manage(["catchup manage", *context.args])


def _require_posix() -> None:
    if os.name != "posix":
        raise SystemExit("The hub runs on Linux and macOS. On Windows, run it in WSL and pair with it.")
