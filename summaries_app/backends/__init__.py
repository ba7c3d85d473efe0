import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from summaries_app.backends.anthropic import Anthropic
from summaries_app.backends.base import Backend, Choice, ModelError, Offers, Prompt, Reply
from summaries_app.backends.clis.claude import Claude
from summaries_app.backends.clis.codex import Codex
from summaries_app.backends.clis.copilot import Copilot
from summaries_app.backends.clis.custom import Custom
from summaries_app.backends.clis.gemini import Gemini
from summaries_app.backends.clis.pi import Pi
from summaries_app.backends.openai import OpenAI

T = TypeVar("T")

# By the name of the agent whose sessions each one summarises when nothing is set.
AGENT_CLIS = {cli.name: cli for cli in (Claude(), Codex(), Gemini(), Copilot(), Pi())}
BACKENDS: dict[str, Backend] = {
    backend.name: backend for backend in (OpenAI(), Anthropic(), *AGENT_CLIS.values(), Custom())
}
DISCOVERY_SECONDS = 30


async def complete(choice: Choice, prompt: Prompt) -> Reply:
    """One call, with no retries. Cancelling it closes the connection or kills the process group."""
    return await _within(choice.timeout, BACKENDS[choice.backend].complete(choice, prompt))


async def discover(choice: Choice) -> Offers:
    """The models that the server or CLI lists: at least one, or a ModelError."""
    backend = BACKENDS[choice.backend]
    if offers := await _within(DISCOVERY_SECONDS, backend.discover(choice)):
        return offers
    raise ModelError(f"{backend.label} listed no models.")


async def _within(seconds: float, call: Awaitable[T]) -> T:
    try:
        return await asyncio.wait_for(call, seconds)
    except TimeoutError:
        # Its input was read, and is billed, though nothing says how much of it.
        message = f"The model did not answer within the timeout ({seconds:g} s)."
        raise ModelError(message, spent=Reply("")) from None
