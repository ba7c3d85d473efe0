import asyncio

from summaries_app.backends import openai
from summaries_app.backends.base import Choice, ModelError, Prompt, Reply


async def complete(choice: Choice, prompt: Prompt) -> Reply:
    """One call, with no retries. Cancelling it closes the connection or kills the process group."""
    try:
        async with asyncio.timeout(choice.timeout):
            return await openai.complete(choice, prompt)
    except TimeoutError:
        raise ModelError(f"The model did not answer within the timeout ({choice.timeout:g} s).") from None
