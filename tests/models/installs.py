"""Sets each back end up, in a scratch home, to call the stand-in model.

The CLIs are fakes, unless CATCHUP_TEST_CLIS names a folder that holds the real ones.
"""

import json
import os
import shlex
import socket
import sys
from pathlib import Path

from summaries_app.backends.base import Choice

REAL = os.environ.get("CATCHUP_TEST_CLIS")
FAKE = Path(__file__).with_name("fake_cli.py")
CLIS = ("claude", "codex", "gemini", "copilot", "pi")
MODELS = {"claude": "haiku", "codex": "gpt-6-luna", "gemini": "flash-lite", "pi": "local/stand-in"}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


class Machine:
    def __init__(self, home, model, monkeypatch):
        self.home, self.model, self.setenv = home, model, monkeypatch.setenv
        (home / "bin").mkdir()
        self.setenv("HOME", str(home))
        self.setenv("PATH", str(home / "bin"), prepend=os.pathsep)

    def fake(self, name):
        command = shlex.join([sys.executable, "-I", "-S", str(FAKE), name, self.model.url])
        write(self.home / "bin" / name, f'#!/bin/sh\nexec {command} "$@"\n').chmod(0o755)

    def install(self, name, **fields):
        choice = {"backend": name, "model": MODELS.get(name, "stand-in"), "timeout": 60, **fields}
        if name in ("openai", "anthropic"):
            return Choice(**{"url": self.model.url, **choice})
        if name == "custom":
            self.fake("summarise")
            return Choice(command="summarise --model {model}", **choice)
        if REAL:
            assert [name for _, name in socket.if_nameindex()] == ["lo"], "Real CLIs need a namespace."
            (self.home / "bin" / name).symlink_to(Path(REAL, name))
        else:
            self.fake(name)
        getattr(self, f"_set_up_{name}")()
        return Choice(**choice)

    def _set_up_claude(self):
        variables = {"ANTHROPIC_BASE_URL": self.model.origin, "ANTHROPIC_API_KEY": "dummy"}
        write(self.home / ".claude/settings.json", {"env": variables})

    def _set_up_codex(self):
        self.setenv("GATEWAY_TOKEN", "dummy")
        write(
            self.home / ".codex/config.toml",
            f'model_provider = "gateway"\nmodel = "stand-in"\n[model_providers.gateway]\nname = "gateway"\n'
            f'base_url = "{self.model.url}"\nenv_key = "GATEWAY_TOKEN"\n'
            "request_max_retries = 0\nstream_max_retries = 0\n",
        )

    def _set_up_gemini(self):
        write(
            self.home / ".gemini/.env",
            f'GEMINI_API_KEY=dummy\nGOOGLE_GEMINI_BASE_URL="{self.model.origin}"\n',
        )
        write(self.home / ".gemini/settings.json", {"security": {"auth": {"selectedType": "gemini-api-key"}}})

    def _set_up_copilot(self):
        self.setenv("COPILOT_PROVIDER_BASE_URL", self.model.url)
        self.setenv("COPILOT_OFFLINE", "true")
        self.setenv("COPILOT_MODEL", "stand-in")

    def _set_up_pi(self):
        models = [{"id": "stand-in", "reasoning": True}]
        local = {"baseUrl": self.model.url, "api": "openai-completions", "apiKey": "dummy", "models": models}
        write(self.home / ".pi/agent/models.json", {"providers": {"local": local}})
        settings = {"defaultProvider": "local", "defaultModel": "stand-in", "retry": {"enabled": False}}
        write(self.home / ".pi/agent/settings.json", settings)
