"""Puts a provider's failure into words that hold none of the prompt."""

import re

from summaries_app.backends.base import ContextTooSmall, ModelError

# As OpenAI, vLLM, llama.cpp, Anthropic, Gemini and Copilot word them.
TOO_LONG = re.compile(r"(?i)context[ _](length|size|window|limit)|prompt (is|as) too long|input token count")
NO_CREDIT = re.compile(r"(?i)insufficient_quota|credit balance")


def explain(source: str, status: int, detail: str, retry_after: float = 0) -> ModelError:
    """`status` is the HTTP status, and `detail` what came with it."""
    if status == 413 or (status != 429 and TOO_LONG.search(detail)):
        return ContextTooSmall("The text does not fit the model's context.", detail=detail)
    if status == 402 or NO_CREDIT.search(detail):
        return ModelError(
            f"The account used with {source} has no credit left.", permanent=True, detail=detail
        )
    if status in (408, 409, 429) or status >= 500:
        cause = "is limiting the rate of requests" if status == 429 else "failed"
        return ModelError(f"{source} {cause} (HTTP {status}).", retry_after=retry_after, detail=detail)
    suspects = {400: "the model and effort", 401: "the key or sign-in", 403: "the key or sign-in"}
    message = (
        f"{source} refused the request (HTTP {status}). Check {suspects.get(status, 'the model and URL')}."
    )
    return ModelError(message, permanent=True, detail=detail)
