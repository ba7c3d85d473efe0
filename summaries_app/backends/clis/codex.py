"""Codex has no switch for its tools or its global instructions, so each call gets a home of its own."""

import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

import tomlkit
from msgspec import Struct

from summaries_app.backends.base import Choice, Offer, Offers, Prompt, Reply, UnusableSetting
from summaries_app.backends.clis import base, process

# All that is taken from the person's config.toml.
PROVIDER_KEYS = (
    *("model_provider", "model_providers", "openai_base_url", "chatgpt_base_url"),
    *("forced_login_method", "forced_chatgpt_workspace_id"),
)
FEATURES = (
    *("apps", "browser_use", "computer_use", "goals", "hooks", "image_generation", "multi_agent", "plugins"),
    *("shell_snapshot", "shell_tool", "sleep_tool", "tool_suggest", "unified_exec", "view_image"),
    "unbounded_connection_retries",
)
ISOLATED = {
    "approval_policy": "never",
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "analytics": {"enabled": False},
    "features": dict.fromkeys(FEATURES, False),
    "skills": {"include_instructions": False, "bundled": {"enabled": False}},
    "tools": {"experimental_request_user_input": {"enabled": False}},
}
# The rest of a model's tools come with its entry in Codex's catalogue. This entry has none.
TOOLLESS = {
    "shell_type": "disabled",
    "experimental_supported_tools": [],
    "supported_reasoning_levels": [],
    "supports_reasoning_summaries": True,
    "default_reasoning_summary": "none",
    "supports_parallel_tool_calls": False,
    "support_verbosity": False,
    "supported_in_api": True,
    "truncation_policy": {"mode": "tokens", "limit": 10_000},
    "visibility": "list",
    "priority": 1,
}


class _Event(Struct):
    type: str
    item: dict[str, Any] = {}
    usage: dict[str, Any] = {}
    error: dict[str, Any] = {}


class _Level(Struct):
    effort: str


class _Model(Struct):
    slug: str
    visibility: str = "list"
    supported_reasoning_levels: list[_Level] = []


class _Catalogue(Struct):
    models: list[_Model]


class Codex(base.Cli):
    name = "codex"
    label = "Codex"
    efforts = ("low", "medium", "high", "xhigh", "max")
    built_in = (Offer("gpt-6-luna", efforts), Offer("gpt-6.2-sol", efforts))
    own_variables = re.compile(r"(OPENAI|AWS|AZURE)_\w+|CODEX_(API_KEY|ACCESS_TOKEN|CA_CERTIFICATE|OSS_\w+)")

    def cheap_model(self) -> str:
        config = _config()
        if config.get("model_provider", "openai") == "openai":
            return self.built_in[0].model
        # Another provider has models of its own.
        return config.get("model", "")

    def provider(self, choice: Choice) -> str:
        config = _config()
        name = config.get("model_provider", "openai")
        if name != "openai":
            url = _provider(config).get("base_url")
            return base.host(url) if url else name
        if config.get("cli_auth_credentials_store") == "keyring":
            raise UnusableSetting(
                "Codex keeps its sign-in in the keyring (cli_auth_credentials_store), which an isolated run "
                "cannot use. Choose another back end in the summary settings."
            )
        if os.environ.get("OPENAI_BASE_URL") and "openai_base_url" not in config:
            raise UnusableSetting("Codex may ignore OPENAI_BASE_URL. Set openai_base_url in its config.toml.")
        return base.host(config["openai_base_url"]) if "openai_base_url" in config else "OpenAI"

    async def complete(self, choice: Choice, prompt: Prompt) -> Reply:
        entry = {**TOOLLESS, "slug": choice.model, "display_name": "", "base_instructions": prompt.system}
        with process.scratch() as folder:
            (folder / "models.json").write_text(json.dumps({"models": [entry]}))
            (folder / "schema.json").write_text(json.dumps(prompt.schema))
            settings = {"model_catalog_json": str(folder / "models.json")}
            if choice.effort:
                settings["model_reasoning_effort"] = choice.effort
            arguments = ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
            arguments += ["--output-schema", str(folder / "schema.json"), "--model", choice.model, "-"]
            finished = await self.run(arguments, folder, _isolate(folder, settings), prompt.text)
        text = ""
        for event in base.records(finished.stdout.split("\n"), _Event):
            if event.item.get("type") == "agent_message":
                text = event.item.get("text", "")
            elif event.type == "turn.completed":
                tokens = event.usage.get("input_tokens"), event.usage.get("output_tokens")
                return base.unfenced(Reply(text, choice.model, *tokens))
            elif event.type == "turn.failed":
                raise self.failure(finished, event.error.get("message", ""))
        raise self.failure(finished)

    async def discover(self, choice: Choice) -> Offers:
        if _config().get("model_provider", "openai") != "openai":
            return await super().discover(choice)
        with process.scratch() as folder:
            finished = await self.run(["debug", "models"], folder, _isolate(folder, {}))
        for catalogue in base.records([finished.stdout], _Catalogue):
            return [
                Offer(model.slug, tuple(level.effort for level in model.supported_reasoning_levels))
                for model in catalogue.models
                if model.visibility == "list"
            ]
        raise self.failure(finished)


def _home() -> Path:
    return base.config_folder("CODEX_HOME", ".codex")


def _config() -> dict[str, Any]:
    config = base.read_config(_home() / "config.toml", dict, tomllib.loads)
    return {**config, **config.get("profiles", {}).get(config.get("profile"), {})}


def _provider(config: dict[str, Any]) -> dict[str, Any]:
    return config.get("model_providers", {}).get(config.get("model_provider"), {})


def _isolate(folder: Path, settings: dict[str, str]) -> dict[str, str]:
    """Furnish the home, and return the variables that lead Codex to it and to its provider."""
    config = _config()
    kept = {key: config[key] for key in PROVIDER_KEYS if key in config}
    base.link(["auth.json", ".env"], _home(), folder / ".codex")
    # HOME moves too, or a $name in the transcript would pull in that skill from ~/.agents.
    base.link([".aws", ".azure", ".config"], Path.home(), folder)
    (folder / ".codex/config.toml").write_text(tomlkit.dumps({**settings, **kept, **ISOLATED}))
    provider = _provider(config)
    named = [provider.get("env_key", ""), *provider.get("env_http_headers", {}).values()]
    keys = {name: os.environ[name] for name in named if name in os.environ}
    return {**keys, "HOME": str(folder), "CODEX_HOME": str(folder / ".codex")}
