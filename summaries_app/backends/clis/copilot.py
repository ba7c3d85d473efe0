"""Copilot CLI always saves its session and runs its hooks, so each call gets a home of its own."""

import json
import os
import re
from pathlib import Path

from msgspec import Struct

from summaries_app.backends.base import Choice, Offer, Offers, Prompt, Reply, UnusableSetting
from summaries_app.backends.clis import base, process

# With -p it would ignore stdin, and an empty list of tools would allow them all.
ISOLATED = (
    *("--silent", "--no-ask-user", "--no-custom-instructions", "--disable-builtin-mcps", "--no-auto-update"),
    *("--no-remote-export", "--available-tools=no_such_tool", "--deny-tool=shell,write,read,url,memory"),
)
# The keys of config.json that say who is signed in.
SIGN_IN = re.compile(r"(?i)logged_?in|token")


class _Tokens(Struct, rename="camel"):
    input_tokens: int
    output_tokens: int


class _Use(Struct):
    usage: _Tokens


class _Usage(Struct, rename="camel"):
    model_metrics: dict[str, _Use]


class Copilot(base.Cli):
    name = "copilot"
    label = "Copilot CLI"
    efforts = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
    built_in = (Offer("gpt-5-mini", efforts), Offer("claude-haiku-4.5"), Offer("auto"))
    own_variables = re.compile(
        r"COPILOT_(PROVIDER_\w+|GITHUB_TOKEN|GH_HOST|OFFLINE)|GH_(TOKEN|HOST)|GITHUB_TOKEN"
    )

    def cheap_model(self) -> str:
        # Another provider has models of its own.
        return os.environ.get("COPILOT_MODEL", "") if _own_provider() else "gpt-5-mini"

    def provider(self, choice: Choice) -> str:
        if (_home() / "providers.json").exists():
            raise UnusableSetting(
                "Copilot CLI has providers in providers.json, which an isolated run would not use. "
                "Choose another back end in the summary settings."
            )
        return base.host(_own_provider()) if _own_provider() else "GitHub"

    async def complete(self, choice: Choice, prompt: Prompt) -> Reply:
        with process.scratch() as folder:
            report = folder / "usage.json"
            report.touch()
            arguments = [*ISOLATED, "--model", choice.model, "--usage-output-file", str(report)]
            arguments += ["--reasoning-effort", choice.effort] if choice.effort else []
            stdin = f"{prompt.system}\n\n{base.with_schema(prompt)}"
            finished = await self.run(arguments, folder, _isolate(folder), stdin)
            usage = next(base.records([report.read_text()], _Usage), _Usage({}))
        if finished.status:
            raise self.failure(finished)
        for model, use in usage.model_metrics.items():
            return base.unfenced(
                Reply(finished.stdout, model, use.usage.input_tokens, use.usage.output_tokens)
            )
        return base.unfenced(Reply(finished.stdout, choice.model))

    async def discover(self, choice: Choice) -> Offers:
        """It has no command for this, but its help lists the values of the `model` setting."""
        if _own_provider():
            return await super().discover(choice)
        with process.scratch() as folder:
            finished = await self.run(["--no-auto-update", "help", "config"], folder, _isolate(folder))
        section = finished.stdout.partition("`model`:")[2].partition("\n\n")[0]
        return [Offer(model, self.efforts) for model in re.findall(r'- "([^"]+)"', section)]


def _home() -> Path:
    return base.config_folder("COPILOT_HOME", ".copilot")


def _own_provider() -> str:
    return os.environ.get("COPILOT_PROVIDER_BASE_URL", "")


def _isolate(folder: Path) -> dict[str, str]:
    config = base.read_config(_home() / "config.json", dict)
    home = folder / ".copilot"
    home.mkdir()
    (home / "config.json").write_text(json.dumps({key: config[key] for key in config if SIGN_IN.search(key)}))
    return {"COPILOT_HOME": str(home)}
