"""Any Chat Completions server: OpenAI, Ollama, llama.cpp, vLLM."""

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

# Transcripts run to about four characters a token. Far fewer tokens mean that some text was not read.
MOST_CHARS_PER_TOKEN = 6


class _Message(Struct):
    content: str | None = None
    refusal: str | None = None


class _Candidate(Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(Struct):
    choices: list[_Candidate]
    model: str | None = None
    usage: _Usage | None = None
    system_fingerprint: str | None = None


class _Model(Struct):
    id: str


class _Listing(Struct):
    data: list[_Model]


class OpenAI(Server):
    name = "openai"
    label = "OpenAI or a compatible server"
    default_url = "https://api.openai.com/v1"
    efforts = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
    built_in = (Offer("gpt-6-luna", efforts), Offer("gpt-5-mini", efforts[1:5]), Offer("gpt-4.1-mini"))

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    async def complete(self, choice: Choice, prompt: Prompt) -> Reply:
        body = {
            "model": choice.model,
            "messages": [
                {"role": "system", "content": prompt.system},
                {"role": "user", "content": prompt.text},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": prompt.schema},
            },
            "max_completion_tokens": prompt.max_output_tokens,
        }
        if choice.effort:
            body["reasoning_effort"] = choice.effort
        completion = await self.request(choice, "/chat/completions", _Completion, body)
        usage = completion.usage or _Usage()
        first = completion.choices[0] if completion.choices else _Candidate(_Message())
        model = completion.model or choice.model
        reply = Reply(first.message.content or "", model, usage.prompt_tokens, usage.completion_tokens)
        # Where other servers refuse a prompt that does not fit, Ollama drops part of it and answers.
        most_read = (usage.prompt_tokens or 0) * MOST_CHARS_PER_TOKEN
        if completion.system_fingerprint == "fp_ollama" and 0 < most_read < len(prompt.text):
            raise ContextTooSmall("Ollama read only part of the text. Raise its context length.", spent=reply)
        if first.finish_reason == "length":
            raise CutOff("The model's reply was cut off at its token limit.", spent=reply)
        if first.message.refusal or first.finish_reason == "content_filter":
            raise ModelError("The model declined to answer.", spent=reply)
        return reply

    async def discover(self, choice: Choice) -> Offers:
        listing = await self.request(choice, "/models", _Listing)
        # The list does not say which models reason. These two families are known not to.
        return [
            Offer(name, () if name.startswith(("gpt-3", "gpt-4")) else self.efforts)
            for name in sorted(model.id for model in listing.data)
        ]
