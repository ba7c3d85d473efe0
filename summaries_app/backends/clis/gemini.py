"""Gemini CLI always saves its chat and reads global instructions, so each call gets a home of its own."""

import json
import re
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from summaries_app.backends.base import Choice, Offer, Offers, Prompt, Reply
from summaries_app.backends.clis import base, process

SIGN_IN = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json", "installation_id")
ISOLATED = {
    "tools": {"core": []},
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "context": {"fileName": "no-instructions.md", "includeDirectoryTree": False},
    "general": {"maxAttempts": 1, "enableAutoUpdate": False},
    "privacy": {"usageStatisticsEnabled": False},
}
DENY_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
ASSIGNMENT = re.compile(r"""(?m)^[ \t]*(?:export )?(\w+)[ \t]*=[ \t]*["']?([^"'\s]*)""")


class _Security(Struct):
    auth: dict[str, Any] = {}


class _Settings(Struct):
    security: _Security = field(default_factory=_Security)


class _Tokens(Struct):
    prompt: int = 0
    candidates: int = 0
    thoughts: int = 0


class _Use(Struct):
    tokens: _Tokens


class _Stats(Struct):
    models: dict[str, _Use] = {}


class _Result(Struct):
    response: str
    stats: _Stats = field(default_factory=_Stats)


class _Model(Struct):
    id: str


class Gemini(base.Cli):
    name = "gemini"
    label = "Gemini CLI"
    built_in = (Offer("flash-lite"), Offer("flash"), Offer("pro"))
    own_variables = re.compile(r"GOOGLE_\w+|GEMINI_(API_KEY\w*|CLI_CUSTOM_HEADERS)|CODE_ASSIST_ENDPOINT")
    project_files = (".gemini/.env", ".gemini/settings.json", ".env")
    routing = (
        "GOOGLE_GENAI_USE_VERTEXAI",
        "GOOGLE_GEMINI_BASE_URL",
        "GOOGLE_VERTEX_BASE_URL",
        "selectedType",
    )

    def cheap_model(self) -> str:
        return "flash-lite"

    def provider(self, choice: Choice) -> str:
        variables = self._variables()
        method = _sign_in_method().get("selectedType")
        vertex = method == "vertex-ai" if method else base.is_on(variables.get("GOOGLE_GENAI_USE_VERTEXAI"))
        if url := variables.get("GOOGLE_VERTEX_BASE_URL" if vertex else "GOOGLE_GEMINI_BASE_URL"):
            return base.host(url)
        return "Google Vertex AI" if vertex else "Google"

    async def complete(self, choice: Choice, prompt: Prompt) -> Reply:
        # An unescaped @path would be read from disk.
        stdin = base.with_schema(prompt).replace("@", "\\@")
        with process.scratch() as folder:
            (folder / "system.md").write_text(prompt.system, encoding="utf-8")
            (folder / "deny.toml").write_text(DENY_TOOLS)
            arguments = ["--model", choice.model, "--output-format", "json", "--extensions", "none"]
            arguments += ["--policy", str(folder / "deny.toml"), "--skip-trust"]
            variables = {**self._isolate(folder), "GEMINI_SYSTEM_MD": str(folder / "system.md")}
            finished = await self.run(arguments, folder, variables, stdin)
        for result in base.records([finished.stdout], _Result):
            used = [use.tokens for use in result.stats.models.values()]
            tokens = sum(each.prompt for each in used), sum(each.candidates + each.thoughts for each in used)
            model = next(reversed(result.stats.models), choice.model)
            return base.unfenced(Reply(re.sub(r"\\{1,2}@", "@", result.response), model, *tokens))
        raise self.failure(finished)

    async def discover(self, choice: Choice) -> Offers:
        with process.scratch() as folder:
            finished = await self.run(
                ["--list-models", "--output-format", "json"], folder, self._isolate(folder)
            )
        for models in base.records([finished.stdout], list[_Model]):
            return [*self.built_in, *(Offer(model.id) for model in models)]
        raise self.failure(finished)

    def _variables(self) -> dict[str, str]:
        """Gemini also takes them from the first of two files in its home."""
        files = (base.read_config(_home() / name, dict, _assignments) for name in (".gemini/.env", ".env"))
        saved: dict[str, str] = next(filter(None, files), {})
        own = {name: value for name, value in saved.items() if self.own_variables.fullmatch(name)}
        return {**own, **process.inherited(self.own_variables)}

    def _isolate(self, folder: Path) -> dict[str, str]:
        base.link(SIGN_IN, _home() / ".gemini", folder / ".gemini")
        settings = {**ISOLATED, "security": {"auth": _sign_in_method()}}
        (folder / ".gemini/settings.json").write_text(json.dumps(settings))
        # Ends Gemini's search for a .env before it reaches the shared temporary folder.
        (folder / process.WORK / ".env").touch()
        return {**self._variables(), "GEMINI_CLI_HOME": str(folder), "GEMINI_CLI_NO_RELAUNCH": "true"}


def _assignments(text: str) -> dict[str, str]:
    return dict(ASSIGNMENT.findall(text))


def _home() -> Path:
    return base.config_folder("GEMINI_CLI_HOME", "")


def _sign_in_method() -> dict[str, Any]:
    return base.read_config(_home() / ".gemini/settings.json", _Settings).security.auth
