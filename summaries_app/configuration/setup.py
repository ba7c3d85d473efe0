"""The settings in force: the page's, with the environment's laid over them."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from msgspec import Struct

from summaries_app.backends import BACKENDS
from summaries_app.backends.base import Choice, Offer, Offers
from summaries_app.configuration import environment, sealing
from summaries_app.configuration.models import BackendSettings, SummarySettings

PER_BACKEND = ("model", "efforts", "url", "command", "allowed_models", "allowed_efforts")


class Setup(Struct, frozen=True, kw_only=True):
    backend: str  # empty until someone chooses
    chunk_chars: int
    concurrency: int
    timeout: float
    hub_usd: float | None
    person_usd: float | None
    hub_tokens: int | None
    person_tokens: int | None
    model: str
    effort: str
    efforts: dict[str, str]  # the one last chosen for each model
    url: str
    key: str | None  # None if the stored one cannot be decrypted
    command: str
    allowed_models: list[str]
    allowed_efforts: list[str]
    listings: dict[str, Offers]  # what discovery found, by URL
    fixed: frozenset[str]  # the settings that the environment decides

    def __repr__(self) -> str:
        """Without the key, so that no log or traceback holds it."""
        return f"<Setup {self.backend} {self.model}>"

    @property
    def listed(self) -> Offers:
        return self.listings.get(self.url, [])

    @property
    def offers(self) -> list[Offer]:
        return self.listed or list(BACKENDS[self.backend].built_in)

    def efforts_of(self, model: str) -> tuple[str, ...]:
        if self.backend == "custom" and "{effort}" not in self.command:
            return ()
        known = (offer.efforts for offer in self.offers if offer.model == model)
        return next(known, BACKENDS[self.backend].efforts)

    def name_of(self, setting: str) -> str:
        """What to call a setting so that the reader knows where to change it."""
        return (
            environment.VARIABLES[setting]
            if setting in self.fixed
            else f"The {setting} in the summary settings"
        )

    def as_choice(self) -> Choice:
        """Unchecked: enough to list models with. The resolver decides whether it may be sent anything."""
        reads = BACKENDS[self.backend].connection
        return Choice(
            backend=self.backend,
            model=self.model,
            effort=self.effort,
            timeout=self.timeout,
            chunk_chars=self.chunk_chars,
            concurrency=self.concurrency,
            **{setting: getattr(self, setting) or "" for setting in reads},
        )


def load(backend: str | None = None) -> Setup:
    """With a back end, as it would be if that one were chosen."""
    fixed = environment.read()
    general = SummarySettings.objects.first() or SummarySettings()
    backend = fixed.get("backend", general.backend if backend is None else backend)
    own = (
        backend in BACKENDS and BackendSettings.objects.filter(backend=backend).first()
    ) or BackendSettings()
    values = {
        **_pick(general, environment.GENERAL),
        **_pick(own, PER_BACKEND),
        "backend": backend,
        "effort": own.efforts.get(fixed.get("model", own.model), ""),
        # A stored key goes only to the address that it was entered for.
        "key": sealing.unseal(own.sealed_key) if fixed.get("url", own.url) == own.url else "",
        "listings": {own.listed_url: own.listed},
    }
    return Setup(**{**values, **fixed}, fixed=frozenset(fixed))


@transaction.atomic
def save(setup: Setup) -> None:
    """What the environment decides is not stored."""
    general = _pick(setup, set(environment.GENERAL) - setup.fixed)
    SummarySettings.objects.update_or_create(id=1, defaults=general)
    if setup.backend in BACKENDS:
        own = _pick(setup, set(PER_BACKEND) - setup.fixed)
        if "effort" not in setup.fixed:
            own["efforts"] = {**setup.efforts, setup.model: setup.effort}
        if "key" not in setup.fixed:
            own |= {"sealed_key": sealing.seal(setup.key or ""), "url": setup.url}
        elif "url" in own:
            own["sealed_key"] = ""
        BackendSettings.objects.update_or_create(backend=setup.backend, defaults=own)


def remember(setup: Setup, offers: Offers) -> None:
    defaults = {"listed": offers, "listed_url": setup.url}
    BackendSettings.objects.update_or_create(backend=setup.backend, defaults=defaults)


def _pick(source: object, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}
