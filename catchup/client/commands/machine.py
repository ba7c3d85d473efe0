"""Commands that set this machine up."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from catchup.client import terminal
from catchup.client.commands.options import Json
from catchup.client.errors import Exit, Failure
from catchup.client.layout import INDENT, Line, Span, print_lines

app = typer.Typer()
hooks_app = typer.Typer(no_args_is_help=True, help="Report permission prompts, which transcripts leave out.")
service_app = typer.Typer(no_args_is_help=True, help="Keep running under systemd or launchd.")
app.add_typer(hooks_app, name="hooks")
app.add_typer(service_app, name="service")

LEVEL_STYLES = {"ok": "green", "note": "yellow", "problem": "bold red"}

Hub = Annotated[bool, typer.Option("--hub", help="The whole hub, not just the collector.")]


@app.command()
def login(
    url: Annotated[str, typer.Argument(help="The hub's address.")],
    name: Annotated[str, typer.Option(help="What to call this machine. By default, its host name.")] = "",
    upload_only: Annotated[bool, typer.Option("--upload-only", help="Get a token that cannot read.")] = False,
    fingerprint: Annotated[str, typer.Option(help="The SHA-256 of the hub's private certificate.")] = "",
    allow_http: Annotated[
        bool, typer.Option("--allow-http", help="Allow plain HTTP to another host.")
    ] = False,
) -> None:
    """Pair this machine with a hub."""
    from catchup.client import hooks, pairing
    from catchup.client.login import Login, http_is_allowed

    address = (url if "://" in url else f"https://{url}").rstrip("/")
    hub = Login(address, fingerprint=fingerprint, allow_http=allow_http or http_is_allowed())
    pairing.pair(hub, name=name, upload_only=upload_only)
    hooks.offer()
    terminal.say("Next: `catchup service install` keeps uploading, or `catchup push` uploads once.")


@app.command()
def doctor(as_json: Json = False) -> None:
    """Check this machine's set-up, and say how to fix what is wrong."""
    from catchup.client.doctor import examine

    findings = list(examine())
    well = all(finding.level != "problem" for finding in findings)
    if as_json:
        terminal.show({"ok": well, "findings": [finding._asdict() for finding in findings]})
    else:
        lines: list[Line] = []
        for check, level, detail, fix in findings:
            lines.append([Span(f"[{level}]", LEVEL_STYLES[level]), Span(f"{check}:", "bold"), Span(detail)])
            lines += [[INDENT, Span(fix)]] if fix else []
        print_lines(lines)
    if not well:
        raise typer.Exit(Exit.FAILED)


@hooks_app.command("install")
def install_hooks() -> None:
    """Add the hooks to Claude Code and Codex."""
    from catchup.client import hooks

    _for_each_agent(hooks.install)


@hooks_app.command("uninstall")
def uninstall_hooks() -> None:
    """Remove them again."""
    from catchup.client import hooks

    _for_each_agent(hooks.uninstall)


def _for_each_agent(change: Callable[[Any], str]) -> None:
    """One agent's broken settings do not keep the other from being changed."""
    from catchup.client import hooks

    failures = []
    for agent in hooks.AGENTS:
        try:
            terminal.say(change(agent))
        except Failure as failure:
            failures.append(str(failure))
    if failures:
        raise Failure("\n".join(failures))


@hooks_app.command()
def status_line(as_json: Json = False) -> None:
    """Print the instruction that asks an agent to end each turn with a status line."""
    from catchup.client.status_line import INSTRUCTION

    terminal.show({"instruction": INSTRUCTION} if as_json else INSTRUCTION)


@service_app.command("install")
def install_service(
    arguments: Annotated[
        list[str] | None, typer.Argument(help="After --, arguments for `push`, or for `serve` with --hub.")
    ] = None,
    hub: Hub = False,
) -> None:
    """Start the collector now and whenever this machine starts."""
    from catchup.client import login, service

    if not hub:
        login.current()
    chosen = service.for_this_machine("hub" if hub else "collector")
    left_to_do = chosen.install(arguments or [])
    terminal.say(f"Installed {chosen.path} and started it.\nIts output: {chosen.log}\n{left_to_do}".strip())
    if hub:
        terminal.say("`catchup user link NAME` prints a sign-in link.")


@service_app.command("uninstall")
def uninstall_service(hub: Hub = False) -> None:
    """Stop the service and remove it. No data is deleted."""
    from catchup.client import service

    chosen = service.for_this_machine("hub" if hub else "collector")
    if not chosen.path.exists():
        terminal.say(f"The {chosen.role} is not installed as a service.")
        return
    chosen.uninstall()
    terminal.say(f"Stopped the {chosen.role} and removed {chosen.path}.")


@service_app.command("status")
def service_status(as_json: Json = False) -> None:
    """Say what is installed and running. Exits 1 if nothing is running."""
    from catchup.client import service

    states = {role: service.for_this_machine(role).state() for role in service.ROLES}
    terminal.show(states if as_json else "\n".join(f"{role}: {state}" for role, state in states.items()))
    if "running" not in states.values():
        raise typer.Exit(Exit.FAILED)
