from summaries_app.backends.base import Choice, Prompt, Reply


async def complete(choice: Choice, prompt: Prompt) -> Reply:
    """One call, with no retries. Cancelling it closes the connection or kills the process group."""
    raise NotImplementedError
