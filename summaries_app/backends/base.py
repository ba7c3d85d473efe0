"""What the fold and the overseer know about a model."""

from abc import ABC, abstractmethod
from typing import Any

from msgspec import Struct


class Choice(Struct, frozen=True, kw_only=True):
    """Everything that decides where a transcript goes and how much of it at a time."""

    backend: str
    model: str
    effort: str = ""
    url: str = ""
    key: str = ""
    command: str = ""
    destination: str = ""  # in words, for anyone to see
    timeout: float = 120
    chunk_chars: int = 24_000
    concurrency: int = 4

    def __repr__(self) -> str:
        """Without the key, so that no log or traceback holds it."""
        return f"<Choice {self.backend} {self.model}>"


class Prompt(Struct, frozen=True):
    system: str
    text: str
    schema: dict[str, Any]  # JSON Schema in the strict form: every property required, no others allowed
    max_output_tokens: int = 4000


class Reply(Struct, frozen=True):
    text: str  # unchecked: the caller decides whether it is the JSON it asked for
    model: str = ""  # as the provider names it
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None  # where the back end reports it


class Offer(Struct, frozen=True):
    """A model that a back end lists."""

    model: str
    efforts: tuple[str, ...] = ()


Offers = list[Offer]


class UnusableSetting(Exception):
    """The message names the setting at fault."""


class ModelError(Exception):
    """The message is for the person watching. It holds no transcript text and no key."""

    def __init__(
        self,
        message: str,
        *,
        permanent: bool = False,
        retry_after: float = 0,
        spent: Reply | None = None,
        detail: str = "",
    ) -> None:
        super().__init__(message)
        self.permanent = permanent
        self.retry_after = retry_after
        self.spent = spent  # what the failed call was billed for, if known
        self.detail = detail  # the provider's own words, which may quote the prompt: never stored or logged


class ContextTooSmall(ModelError):
    """The prompt does not fit the model."""


class CutOff(ModelError):
    """The reply ran into its token limit."""


class Backend(ABC):
    name: str
    label: str
    # Which of `url`, `key` and `command` it reads.
    connection: tuple[str, ...] = ()
    needs_model = True
    lists_models = True
    built_in: tuple[Offer, ...] = ()
    # What a model may be asked for when no list describes it.
    efforts: tuple[str, ...] = ()

    @abstractmethod
    def destination(self, choice: Choice) -> str:
        """Where a prompt would go, in words. Raises UnusableSetting if it cannot go where it should."""

    @abstractmethod
    async def complete(self, choice: Choice, prompt: Prompt) -> Reply: ...

    async def discover(self, choice: Choice) -> Offers:
        raise ModelError(f"{self.label} cannot list its models.", permanent=True)
