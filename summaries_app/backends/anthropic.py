"""Anthropic's Messages API."""

from typing import Any

from msgspec import Struct

from summaries_app.backends.base import (
    Choice,
    ContextTooSmall,
    CutOff,
    ModelError,
    Offer,
    Offers,
    Prompt,
    Reply,
)
from summaries_app.backends.http import Server


class Usage(Struct):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None

    @property
    def all_input(self) -> int:
        return (
            self.input_tokens + (self.cache_read_input_tokens or 0) + (self.cache_creation_input_tokens or 0)
        )


class _Block(Struct):
    text: str = ""


class _Message(Struct):
    content: list[_Block]
    model: str = ""
    stop_reason: str | None = None
    usage: Usage | None = None


class _Capabilities(Struct):
    effort: dict[str, Any] = {}


class _Model(Struct):
    id: str
    capabilities: _Capabilities | None = None


class _Listing(Struct):
    data: list[_Model]


class Anthropic(Server):
    name = "anthropic"
    label = "Anthropic API"
    default_url = "https://api.anthropic.com"
    efforts = ("low", "medium", "high", "xhigh", "max")
    built_in = (
        Offer("claude-haiku-5-5", efforts),
        Offer("claude-sonnet-5-6", efforts),
        Offer("claude-haiku-4-5"),
    )

    def base(self, choice: Choice) -> str:
        return super().base(choice).removesuffix("/v1") + "/v1"

    def headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01", **({"x-api-key": key} if key else {})}

    async def complete(self, choice: Choice, prompt: Prompt) -> Reply:
        effort = {"effort": choice.effort} if choice.effort else {}
        body = {
            "model": choice.model,
            "max_tokens": prompt.max_output_tokens,
            "system": prompt.system,
            "messages": [{"role": "user", "content": prompt.text}],
            "output_config": {"format": {"type": "json_schema", "schema": prompt.schema}, **effort},
        }
        message = await self.request(choice, "/messages", _Message, body)
        tokens = (message.usage.all_input, message.usage.output_tokens) if message.usage else (None, None)
        reply = Reply(
            "".join(block.text for block in message.content), message.model or choice.model, *tokens
        )
        match message.stop_reason:
            case "max_tokens":
                raise CutOff("The model's reply was cut off at its token limit.", spent=reply)
            case "model_context_window_exceeded":
                raise ContextTooSmall("The reply did not fit the model's context.", spent=reply)
            case "refusal":
                raise ModelError("The model declined to answer.", spent=reply)
        return reply

    async def discover(self, choice: Choice) -> Offers:
        listing = await self.request(choice, "/models?limit=1000", _Listing)
        return [Offer(model.id, self._supported(model.capabilities)) for model in listing.data]

    def _supported(self, capabilities: _Capabilities | None) -> tuple[str, ...]:
        if capabilities is None:
            return self.efforts
        return tuple(
            level for level in self.efforts if (capabilities.effort.get(level) or {}).get("supported")
        )
