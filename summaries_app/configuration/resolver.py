import os

from msgspec import Struct

from sessions_app.models import Person
from summaries_app.backends import openai
from summaries_app.backends.base import Choice


class NoModel(Exception):
    """No model is set up for this session. The message says how to add one."""


class UnusableSetting(Exception):
    """The message names the setting at fault."""


class Budgets(Struct, frozen=True):
    """What may be spent in a UTC day; None is no limit. Tokens count only where the price is unknown."""

    hub_usd: float | None
    person_usd: float | None
    hub_tokens: int | None
    person_tokens: int | None


def budgets() -> Budgets:
    return Budgets(
        float(os.environ.get("CATCHUP_BUDGET_HUB_USD", 20)),
        float(os.environ.get("CATCHUP_BUDGET_PERSON_USD", 5)),
        int(os.environ.get("CATCHUP_BUDGET_HUB_TOKENS", 20_000_000)),
        int(os.environ.get("CATCHUP_BUDGET_PERSON_TOKENS", 5_000_000)),
    )


def resolve(*, owner: Person, agent: str, model: str = "", effort: str = "") -> Choice:
    """The model for a session of this owner and agent, with an opening's overrides. It calls nothing."""
    backend = os.environ.get("CATCHUP_MODEL_BACKEND", "none")
    if backend == "none":
        raise NoModel("No model is set up. An admin can choose one in the summary settings.")
    if backend != "openai":
        raise UnusableSetting(f"CATCHUP_MODEL_BACKEND: {backend!r} is not a back end.")
    url = os.environ.get("CATCHUP_MODEL_URL", openai.URL).rstrip("/")
    return Choice(
        backend=backend,
        model=model or os.environ.get("CATCHUP_MODEL", ""),
        effort=effort or os.environ.get("CATCHUP_MODEL_EFFORT", ""),
        url=url,
        key=os.environ.get("CATCHUP_MODEL_KEY", ""),
        destination=url,
        timeout=float(os.environ.get("CATCHUP_MODEL_TIMEOUT", 120)),
        chunk_chars=int(os.environ.get("CATCHUP_MODEL_CHUNK_CHARS", 24_000)),
        concurrency=int(os.environ.get("CATCHUP_MODEL_CONCURRENCY", 4)),
    )
