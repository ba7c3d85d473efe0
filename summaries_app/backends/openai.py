"""Any Chat Completions server: OpenAI, Ollama, llama.cpp, vLLM."""

from msgspec import Struct

from summaries_app.backends import http
from summaries_app.backends.base import Choice, CutOff, ModelError, Prompt, Reply

URL = "https://api.openai.com/v1"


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


async def complete(choice: Choice, prompt: Prompt) -> Reply:
    body = {
        "model": choice.model,
        "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.text}],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": prompt.schema},
        },
        "max_completion_tokens": prompt.max_output_tokens,
    }
    if choice.effort:
        body["reasoning_effort"] = choice.effort
    url = f"{choice.url}/chat/completions"
    completion = await http.request(url, headers=_headers(choice), body=body, into=_Completion)
    usage = completion.usage or _Usage()
    first = completion.choices[0] if completion.choices else _Candidate(_Message())
    model = completion.model or choice.model
    reply = Reply(first.message.content or "", model, usage.prompt_tokens, usage.completion_tokens)
    if first.finish_reason == "length":
        raise CutOff("The model's reply was cut off at its token limit.", spent=reply)
    if first.message.refusal or first.finish_reason == "content_filter":
        raise ModelError("The model declined to answer.", spent=reply)
    return reply


def _headers(choice: Choice) -> dict[str, str]:
    return {"Authorization": f"Bearer {choice.key}"} if choice.key else {}
