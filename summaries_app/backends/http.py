"""One request to a provider, with its failures put into words."""

import re
import ssl
from functools import cache
from typing import Any, TypeVar

import httpx2
import msgspec

from config import limits
from summaries_app.backends.base import ContextTooSmall, ModelError

T = TypeVar("T")

LOOPBACK = ("localhost", "127.0.0.1", "::1")
# As OpenAI, vLLM, llama.cpp and Anthropic word it.
TOO_LONG = re.compile(r"context[ _](length|size|window|limit)|prompt is too long", re.IGNORECASE)


async def request(
    url: str, *, headers: dict[str, str], body: dict[str, Any] | None = None, into: type[T]
) -> T:
    """A POST if there is a body, else a GET. The caller sets the deadline."""
    host = httpx2.URL(url).host
    # A proxy named in the environment has no business with a model on this machine.
    client = httpx2.AsyncClient(verify=_tls(), timeout=None, trust_env=host not in LOOPBACK)
    content = bytearray()
    try:
        async with client, client.stream("POST" if body else "GET", url, headers=headers, json=body) as reply:
            async for part in reply.aiter_bytes():
                content += part
                if len(content) > limits.MAX_REQUEST_BYTES:
                    raise ModelError("The model's reply is over the limit MAX_REQUEST_BYTES.")
    except httpx2.RequestError as error:
        raise ModelError(
            f"The connection to {host} failed ({type(error).__name__}).", detail=str(error)
        ) from None
    if not reply.is_success:
        raise _failure(host, reply, content.decode(errors="replace"))
    try:
        return msgspec.json.decode(content, type=into)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ModelError(f"{host} did not answer in this back end's format.", detail=str(error)) from None


def _failure(host: str, reply: httpx2.Response, detail: str) -> ModelError:
    status = reply.status_code
    if status == 413 or (status != 429 and TOO_LONG.search(detail)):
        return ContextTooSmall("The text does not fit the model's context.", detail=detail)
    if status == 402 or "insufficient_quota" in detail or "credit balance" in detail:
        return ModelError(f"The account at {host} has no credit left.", permanent=True, detail=detail)
    if status in (408, 409, 429) or status >= 500:
        wait = reply.headers.get("retry-after", "")
        cause = "is limiting the rate of requests" if status == 429 else "failed"
        seconds = float(wait) if re.fullmatch(r"[0-9]{1,5}(\.[0-9]+)?", wait) else 0
        return ModelError(f"{host} {cause} (HTTP {status}).", retry_after=seconds, detail=detail)
    advice = {401: "the key", 403: "the key", 404: "the model and the URL"}.get(
        status, "the model and effort"
    )
    message = f"{host} refused the request (HTTP {status}). Check {advice}."
    return ModelError(message, permanent=True, detail=detail)


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
