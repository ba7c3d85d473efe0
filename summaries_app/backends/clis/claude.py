import json
import re
from typing import Any, Literal

from msgspec import Struct, field

from summaries_app.backends.anthropic import Anthropic, Usage
from summaries_app.backends.base import Choice, CutOff, Offer, Offers, Prompt, Reply
from summaries_app.backends.clis import base, process

# Safe mode drops instructions, hooks, skills and plugins, and keeps the sign-in and the provider.
ISOLATED = (
    *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config"),
    *("--disable-slash-commands", "--no-session-persistence"),
)
VARIABLES = {
    # Even with no tools, an @path in the prompt would attach that file.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
}
CLOUDS = {"BEDROCK": "Amazon Bedrock", "VERTEX": "Google Vertex AI", "FOUNDRY": "Microsoft Foundry"}


class _Settings(Struct):
    env: dict[str, Any] = {}


class _Result(Struct):
    type: Literal["result"]
    result: str = ""
    structured_output: Any = None
    is_error: bool = False
    api_error: str | None = None
    api_error_status: int | None = None
    usage: Usage = field(default_factory=Usage)
    total_cost_usd: float | None = None
    models: dict[str, Any] = field(default_factory=dict, name="modelUsage")


class _Model(Struct, rename="camel"):
    value: str
    supported_effort_levels: tuple[str, ...] = ()
    disabled: bool = False


class _Response(Struct):
    """A control response nests its answer twice."""

    response: "_Response | None" = None
    models: list[_Model] = []


class Claude(base.Cli):
    name = "claude"
    label = "Claude Code"
    efforts = Anthropic.efforts
    built_in = (Offer("haiku", efforts), Offer("sonnet", efforts), Offer("opus", efforts))
    own_variables = re.compile(
        r"(ANTHROPIC|AWS|AZURE|GOOGLE|GCLOUD|VERTEX|CLOUD_ML)_\w+|CLAUDE_CONFIG_DIR"
        r"|CLAUDE_CODE_(USE_\w+|SKIP_\w+_AUTH|OAUTH_TOKEN|CLIENT_\w+)"
    )
    project_files = (".claude/settings.json", ".claude/settings.local.json")
    routing = ("CLAUDE_CODE_USE_", "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "apiKeyHelper")

    def cheap_model(self) -> str:
        return "haiku"

    def provider(self, choice: Choice) -> str:
        path = base.config_folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json"
        variables = {**process.inherited(self.own_variables), **base.read_config(path, _Settings).env}
        for name, value in variables.items():
            if (cloud := name.removeprefix("CLAUDE_CODE_USE_")) in CLOUDS and base.is_on(value):
                return CLOUDS[cloud]
        provider = base.host(str(url)) if (url := variables.get("ANTHROPIC_BASE_URL")) else "Anthropic"
        return f"{provider} with ANTHROPIC_API_KEY" if variables.get("ANTHROPIC_API_KEY") else provider

    async def complete(self, choice: Choice, prompt: Prompt) -> Reply:
        arguments = [*ISOLATED, "--output-format", "json", "--system-prompt", prompt.system]
        arguments += ["--model", choice.model, *(["--effort", choice.effort] if choice.effort else [])]
        with process.scratch() as folder:
            # The schema goes in the text, because --json-schema works by offering a tool.
            finished = await self.run(arguments, folder, VARIABLES, base.with_schema(prompt))
        result = next(base.records([finished.stdout, *finished.stdout.split("\n")], _Result), None)
        if result is None:
            raise self.failure(finished)
        text = json.dumps(result.structured_output) if result.structured_output else result.result
        model = next(iter(result.models), choice.model)
        reply = Reply(text, model, result.usage.all_input, result.usage.output_tokens, result.total_cost_usd)
        if result.api_error == "max_output_tokens":
            raise CutOff("The model's reply was cut off at its token limit.", spent=reply)
        if result.is_error:
            error = self.failure(finished, result.result, result.api_error_status)
            error.spent = reply
            raise error
        return base.unfenced(reply)

    async def discover(self, choice: Choice) -> Offers:
        arguments = [
            *ISOLATED,
            "--input-format",
            "stream-json",
            "--output-format",
            "stream-json",
            "--verbose",
        ]
        request = {"type": "control_request", "request_id": "1", "request": {"subtype": "list_models"}}
        with process.scratch() as folder:
            finished = await self.run(arguments, folder, VARIABLES, json.dumps(request) + "\n")
        for line in base.records(finished.stdout.split("\n"), _Response):
            if answer := line.response and line.response.response:
                return [
                    Offer(each.value, each.supported_effort_levels)
                    for each in answer.models
                    if not each.disabled
                ]
        raise self.failure(finished)
