import re
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, field

from summaries_app.backends.base import Choice, CutOff, Offer, Offers, Prompt, Reply, UnusableSetting
from summaries_app.backends.clis import base, process

ISOLATED = (
    *("--offline", "--no-session", "--no-tools", "--no-extensions", "--no-skills", "--no-prompt-templates"),
    *("--no-context-files", "--append-system-prompt", ""),
)
CHEAP = {"anthropic": "claude-haiku-4-5", "openai": "gpt-5-mini", "google": "gemini-flash-latest"}


class _Settings(Struct, rename="camel"):
    default_provider: str = ""
    default_model: str = ""


class _Provider(Struct, rename="camel"):
    base_url: str = ""


class _Models(Struct):
    providers: dict[str, _Provider] = {}


class _Usage(Struct, rename="camel"):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cost: dict[str, Any] = {}


class _Block(Struct):
    text: str = ""


class _Message(Struct, rename="camel"):
    role: Literal["assistant"]
    content: list[_Block]
    model: str = ""
    stop_reason: str = ""
    error_message: str = ""
    usage: _Usage = field(default_factory=_Usage)


class _Ended(Struct):
    type: Literal["message_end"]
    message: _Message


class Pi(base.Cli):
    """Its models are named provider/model."""

    name = "pi"
    label = "Pi"
    efforts = ("off", "minimal", "low", "medium", "high", "xhigh", "max")
    built_in = tuple(
        Offer(f"{provider}/{model}", ("off", "low", "medium", "high")) for provider, model in CHEAP.items()
    )
    own_variables = re.compile(
        r"\w+_API_KEY|(ANTHROPIC|OPENAI|AWS|AZURE_OPENAI|GOOGLE)_\w+|PI_CODING_AGENT_DIR"
    )
    project_files = (".pi/settings.json",)
    routing = ("defaultProvider",)

    def cheap_model(self) -> str:
        settings = base.read_config(_home() / "settings.json", _Settings)
        provider = settings.default_provider
        model = CHEAP.get(provider) or settings.default_model
        return f"{provider}/{model}" if provider and model else ""

    def provider(self, choice: Choice) -> str:
        name, _, model = choice.model.partition("/")
        if not model:
            raise UnusableSetting(
                "Pi's model must be written as provider/model, or Pi would pick the provider."
            )
        for path in (*_home().glob("extensions/*.[jt]s"), *_home().glob("extensions/*/index.[jt]s")):
            if re.search(rf"registerProvider\(\s*.{re.escape(name)}\W", path.read_text(errors="replace")):
                raise UnusableSetting(
                    f"Pi reaches {name} through an extension, and summaries run without them."
                )
        url = base.read_config(_home() / "models.json", _Models).providers.get(name, _Provider()).base_url
        return base.host(url) if url else name

    async def complete(self, choice: Choice, prompt: Prompt) -> Reply:
        provider, _, model = choice.model.partition("/")
        arguments = ["-p", "--mode", "json", *ISOLATED, "--system-prompt", prompt.system]
        arguments += ["--provider", provider, "--model", model]
        arguments += ["--thinking", choice.effort] if choice.effort else []
        with process.scratch() as folder:
            finished = await self.run(arguments, folder, {}, base.with_schema(prompt))
        messages = [event.message for event in base.records(finished.stdout.split("\n"), _Ended)]
        if not messages or messages[-1].stop_reason in ("error", "aborted"):
            raise self.failure(finished, messages[-1].error_message if messages else "")
        reply = Reply(
            "".join(block.text for block in messages[-1].content),
            messages[-1].model,
            sum(each.usage.input + each.usage.cache_read + each.usage.cache_write for each in messages),
            sum(each.usage.output for each in messages),
            # Pi reports an unknown price as zero.
            sum(each.usage.cost.get("total", 0) for each in messages) or None,
        )
        if messages[-1].stop_reason == "length":
            raise CutOff("The model's reply was cut off at its token limit.", spent=reply)
        return base.unfenced(reply)

    async def discover(self, choice: Choice) -> Offers:
        with process.scratch() as folder:
            finished = await self.run(["--offline", "--no-extensions", "--list-models"], folder, {})
        if finished.status:
            raise self.failure(finished)
        # The columns are provider, model, context, max-out, thinking and images.
        rows = re.findall(r"(?m)^(\S+) +(\S+) +\S+ +\S+ +(yes|no)\b", finished.stdout)
        return [
            Offer(f"{provider}/{model}", self.efforts * (thinks == "yes")) for provider, model, thinks in rows
        ]


def _home() -> Path:
    return base.config_folder("PI_CODING_AGENT_DIR", ".pi/agent")
