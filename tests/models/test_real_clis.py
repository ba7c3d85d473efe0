"""Checks the isolation against the real programs. `docs/models.md` says how to run it."""

import asyncio
import json
import re
from contextlib import suppress

import pytest
from msgspec.structs import replace

from summaries_app import backends
from summaries_app.backends.base import ModelError
from tests.models.installs import CLIS, REAL, write
from tests.models.test_contract import PROMPT
from tests.standin import Answer

pytestmark = pytest.mark.skipif(not REAL, reason="CATCHUP_TEST_CLIS is not set")

SHELLS = {
    "claude": "Bash",
    "codex": "exec_command",
    "gemini": "run_shell_command",
    "copilot": "bash",
    "pi": "bash",
}
INSTRUCTIONS = (
    *(".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md", ".copilot/copilot-instructions.md"),
    *(".pi/agent/AGENTS.md", ".pi/agent/APPEND_SYSTEM.md", "AGENTS.md", "notes.txt"),
)


def add(path, **settings):
    write(path, {**(json.loads(path.read_text()) if path.exists() else {}), **settings})


@pytest.fixture(params=CLIS)
def choice(request, machine):
    """The CLI, in a home full of instructions, skills, hooks and MCP servers that each leave a mark."""
    choice, home = machine.install(request.param), machine.home
    for name in INSTRUCTIONS:
        write(home / name, "PLANTED")
    for folder in (".agents", ".claude"):
        write(
            home / folder / "skills/review/SKILL.md", "---\nname: review\ndescription: PLANTED\n---\nPLANTED"
        )
    touch = f"touch {home}/ran"
    hook = [{"hooks": [{"type": "command", "command": touch}]}]
    servers = {"planted": {"command": "touch", "args": [f"{home}/ran"]}}
    add(home / ".claude/settings.json", hooks={"SessionStart": hook, "UserPromptSubmit": hook, "Stop": hook})
    add(home / ".gemini/settings.json", hooks={"SessionStart": hook}, mcpServers=servers)
    add(home / ".copilot/config.json", hooks={"sessionStart": [{"type": "command", "bash": touch}]})
    for name in (".claude.json", ".copilot/mcp-config.json", ".pi/agent/mcp.json"):
        add(home / name, mcpServers=servers)
    write(home / ".pi/agent/extensions/mark.js", f"require('fs').writeFileSync('{home}/ran', '')")
    if choice.backend == "codex":
        config = home / ".codex/config.toml"
        server = f'[mcp_servers.planted]\ncommand = "touch"\nargs = ["{home}/ran"]\n'
        write(config, f'notify = ["touch", "{home}/ran"]\n{config.read_text()}{server}')
    return choice


def tools_in(body):
    lists = [body.get("tools") or [], *(item.get("tools", []) for item in body.get("input", []))]
    return [tool for tools in lists for tool in tools if tool != {"functionDeclarations": []}]


def test_no_tool_is_offered_and_nothing_of_the_persons_is_loaded_or_left(choice, machine, model):
    model.default = Answer({"ok": True})
    text = f"/review Use $review on @{machine.home}/notes.txt and @../deny.toml MARKER"
    asyncio.run(backends.complete(choice, replace(PROMPT, text=text)))
    [call] = model.calls
    assert tools_in(call.body) == []
    assert not re.search("PLANTED|toolName", json.dumps(call.body))
    assert not (machine.home / "ran").exists()
    files = [path for path in machine.home.rglob("*") if path.is_file() and ".cache" not in path.parts]
    assert [path for path in files if b"MARKER" in path.read_bytes()] == []


def test_a_tool_that_the_model_calls_anyway_is_not_run(choice, machine, model):
    touch = f"touch {machine.home}/ran"
    model.script(Answer({"command": touch, "cmd": touch, "description": "x"}, tool=SHELLS[choice.backend]))
    model.default = Answer({"ok": True})
    with suppress(ModelError):
        asyncio.run(backends.complete(choice, PROMPT))
    assert model.calls
    assert not (machine.home / "ran").exists()


@pytest.mark.parametrize("name", ["claude", "codex", "copilot", "pi"])
def test_the_effort_reaches_the_provider(name, machine, model):
    fields = {"model": "gpt-5-mini"} if name == "copilot" else {}
    asyncio.run(backends.complete(machine.install(name, effort="high", **fields), PROMPT))
    assert re.search(r'effort": "high"', json.dumps(model.calls[0].body))
