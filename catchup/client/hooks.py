"""Adds and removes our hooks in the agents' settings, and leaves the rest of those as it is."""

import json
import os
import shlex
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import typer

from catchup.client import files, terminal
from catchup.client.errors import Failure
from catchup.server.paths import write_private

MODULE = "catchup.client.hook_report"
EVENTS = ("PermissionRequest", "SessionEnd")
TIMEOUT_SECONDS = 3  # the most that Codex allows a SessionEnd hook


class Agent(NamedTuple):
    name: str
    label: str
    variable: str
    file_name: str
    # Claude Code can run a hook without waiting for it, though not while it exits.
    background_events: tuple[str, ...] = ()
    next_step: str = ""

    @property
    def path(self) -> Path:
        return Path(os.environ.get(self.variable) or f"~/.{self.name}").expanduser() / self.file_name

    @property
    def command(self) -> str:
        return shlex.join(files.python_command(MODULE, self.name))


AGENTS = (
    Agent("claude", "Claude Code", "CLAUDE_CONFIG_DIR", "settings.json", ("PermissionRequest",)),
    Agent("codex", "Codex", "CODEX_HOME", "hooks.json", next_step="Run /hooks in Codex to trust them."),
)


def install(agent: Agent) -> str:
    settings = _read(agent.path)
    if commands(agent) != [agent.command] * len(EVENTS):
        _remove_ours(settings)
        for event in EVENTS:
            handler: dict[str, Any] = {
                "type": "command",
                "command": agent.command,
                "timeout": TIMEOUT_SECONDS,
            }
            if event in agent.background_events:
                handler["async"] = True
            settings.setdefault("hooks", {}).setdefault(event, []).append({"hooks": [handler]})
        _write(agent.path, settings)
    return f"{agent.label}: the hooks are in {agent.path}. {agent.next_step}".strip()


def uninstall(agent: Agent) -> str:
    if not commands(agent):
        return f"{agent.label}: no hooks to remove."
    settings = _read(agent.path)
    _remove_ours(settings)
    _write(agent.path, settings)
    return f"{agent.label}: removed the hooks from {agent.path}."


def commands(agent: Agent) -> list[str]:
    """Those of our hooks that the agent has now."""
    hooks = _read(agent.path).get("hooks", {})
    groups = (group for event in EVENTS for group in hooks.get(event, []))
    return [handler["command"] for group in groups for handler in group.get("hooks", []) if _is_ours(handler)]


def installed() -> list[str]:
    return [agent.name for agent in AGENTS if _has_hooks(agent)]


def missing() -> list[Agent]:
    """The agents that are used on this machine and have no hooks."""
    return [agent for agent in AGENTS if agent.path.parent.is_dir() and not _has_hooks(agent)]


def offer() -> None:
    """Ask once, and only on a terminal. Nobody's settings change without a yes."""
    agents, asked = missing(), files.state_dir() / "hooks-offered"
    if not agents or asked.exists():
        return
    why = "Transcripts do not show when an agent waits for permission."
    if not terminal.is_interactive():
        terminal.warn(f"{why} `catchup hooks install` adds hooks that report it.")
        return
    labels = " and ".join(agent.label for agent in agents)
    accepted = typer.confirm(f"{why} Add hooks to {labels} that report it?", default=True)
    write_private(asked, b"")
    for agent in agents if accepted else ():
        try:
            terminal.say(install(agent))
        except Failure as failure:
            terminal.warn(failure)


def _has_hooks(agent: Agent) -> bool:
    try:
        return bool(commands(agent))
    except Failure:
        return False


def _is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and f"-m {MODULE} " in str(handler.get("command"))


def _remove_ours(settings: dict[str, Any]) -> None:
    """Along with each container that this leaves empty."""
    hooks = settings.get("hooks", {})
    for event in EVENTS:
        for group in list(hooks.get(event, [])):
            if any(map(_is_ours, group.get("hooks", []))):
                group["hooks"] = [handler for handler in group["hooks"] if not _is_ours(handler)]
                if not group["hooks"]:
                    hooks[event].remove(group)
                if not hooks[event]:
                    del hooks[event]
                if not hooks:
                    del settings["hooks"]


def _read(path: Path) -> dict[str, Any]:
    try:
        settings = json.loads(path.read_text("utf-8-sig").strip() or "{}")
        hooks = msgspec.convert(msgspec.convert(settings, dict).get("hooks", {}), dict)
        for event in EVENTS:
            for group in msgspec.convert(hooks.get(event, []), list[dict]):
                msgspec.convert(group.get("hooks", []), list)
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise Failure(f"{path} cannot be read as hook settings, and was left alone: {error}") from None
    return settings


def _write(path: Path, settings: dict[str, Any]) -> None:
    # The file may be a link into a repository of dotfiles.
    path = path.resolve()
    content = json.dumps(settings, indent=2, ensure_ascii=False).encode(errors="backslashreplace")
    try:
        mode = path.stat().st_mode if path.exists() else 0o600
        write_private(path, content + b"\n")
        path.chmod(mode)
    except OSError as error:
        raise Failure(f"{path} cannot be written: {error.strerror}.") from None
