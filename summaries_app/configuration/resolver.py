"""Decides where a transcript goes. The fold, the overseer and the settings page all ask here."""

from msgspec import Struct
from msgspec.structs import replace

from sessions_app.models import Person
from summaries_app.backends import AGENT_CLIS, BACKENDS
from summaries_app.backends.base import Choice, UnusableSetting
from summaries_app.configuration.environment import OFF, VARIABLES
from summaries_app.configuration.setup import Setup, load

__all__ = ["Budgets", "NoModel", "UnusableSetting", "budgets", "choose", "overrides", "resolve"]

HOW_TO_ADD = "An admin can choose a model in the summary settings."
NO_MODEL = f"No model is set up. {HOW_TO_ADD}"


class NoModel(Exception):
    """No model is set up for this session. The message says how to add one."""


class Budgets(Struct, frozen=True):
    """What may be spent in a UTC day; None is no limit. Tokens count only where the price is unknown."""

    hub_usd: float | None
    person_usd: float | None
    hub_tokens: int | None
    person_tokens: int | None


def budgets() -> Budgets:
    setup = load()
    return Budgets(setup.hub_usd, setup.person_usd, setup.hub_tokens, setup.person_tokens)


def resolve(*, owner: Person, agent: str, cwd: str = "", model: str = "", effort: str = "") -> Choice:
    """The model for a session of this owner and agent, with an opening's overrides. It calls nothing."""
    return choose(load(), owner=owner, agent=agent, cwd=cwd, model=model, effort=effort)


def overrides() -> dict[str, list[str]]:
    """The models that an opening may ask for, each with its efforts. The usual model comes first."""
    setup = load()
    return _allowed(_with_model(setup)) if setup.backend in BACKENDS else {}


def choose(
    setup: Setup, *, owner: Person, agent: str, cwd: str = "", model: str = "", effort: str = ""
) -> Choice:
    if setup.backend == OFF:
        where = f"{VARIABLES['backend']} is {OFF}." if "backend" in setup.fixed else HOW_TO_ADD
        raise NoModel(f"No model is set up. {where}")
    if not setup.backend:
        setup = _default(setup, owner, agent, cwd)
    setup = _overridden(_with_model(setup), model, effort)
    _check(setup)
    choice = setup.as_choice()
    return replace(choice, destination=BACKENDS[setup.backend].destination(choice))


def _default(setup: Setup, owner: Person, agent: str, cwd: str) -> Setup:
    """The CLIs on the hub's machine are signed in as whoever started it, and so serve only that person."""
    for setting in ("url", "key", "command", "model", "effort"):
        if setting in setup.fixed:
            raise UnusableSetting(f"{VARIABLES[setting]} is set, but {VARIABLES['backend']} is not.")
    cli = AGENT_CLIS.get(agent)
    if not (cli and cli.is_installed and owner == Person.objects.order_by("date_joined").first()):
        raise NoModel(NO_MODEL)
    if path := cli.project_override(cwd):
        raise UnusableSetting(
            f"This project chooses a provider for {cli.label} in {path.name}, which a summary would not use. "
            + HOW_TO_ADD
        )
    return replace(setup, backend=cli.name)


def _with_model(setup: Setup) -> Setup:
    """A CLI for which no model is named runs on a cheap one."""
    cli = AGENT_CLIS.get(setup.backend)
    if setup.model or not cli:
        return setup
    if not (model := cli.cheap_model()):
        raise UnusableSetting(f"{cli.label} is not set up with a provider and a model. {HOW_TO_ADD}")
    takes_low = any(offer.model == model and "low" in offer.efforts for offer in setup.offers)
    return replace(setup, model=model, effort=setup.effort or ("low" if takes_low else ""))


def _allowed(setup: Setup) -> dict[str, list[str]]:
    return {
        model: [effort for effort in setup.efforts_of(model) if effort in setup.allowed_efforts]
        for model in (setup.model, *setup.allowed_models)
    }


def _overridden(setup: Setup, model: str, effort: str) -> Setup:
    allowed = _allowed(setup)
    if model and model != setup.model:
        if model not in allowed:
            raise UnusableSetting(f"The model {model!r} is not among those that an admin allows.")
        setup = replace(setup, model=model, effort=setup.efforts.get(model, ""))
    if effort and effort != setup.effort:
        if effort not in allowed[setup.model]:
            raise UnusableSetting(
                f"The effort {effort!r} is not among those that an admin allows for this model."
            )
        setup = replace(setup, effort=effort)
    return setup


def _check(setup: Setup) -> None:
    backend = BACKENDS[setup.backend]
    if backend.needs_model and not setup.model:
        raise UnusableSetting(
            f"No model is named. Set {VARIABLES['model']}, or choose one in the summary settings."
        )
    # A name from the environment is taken on trust: servers answer to names that they do not list.
    if (
        setup.listed
        and "model" not in setup.fixed
        and all(each.model != setup.model for each in setup.listed)
    ):
        raise UnusableSetting(f"{setup.name_of('model')}, {setup.model}, is not in the back end's list.")
    efforts = setup.efforts_of(setup.model)
    if setup.effort and setup.effort not in efforts:
        takes = ", ".join(efforts) or "no effort"
        raise UnusableSetting(f"{setup.name_of('effort')} is {setup.effort}, but this model takes {takes}.")
    if setup.url and backend.name in AGENT_CLIS:
        raise UnusableSetting(
            f"{setup.name_of('url')} is set, but {backend.label} would not send anything there."
        )
    if "key" in backend.connection:
        if setup.key is None:
            raise UnusableSetting(
                f"{setup.name_of('key')} was saved under another secret key. Enter it again."
            )
        if not (setup.key or setup.url):
            raise UnusableSetting(
                f"The {backend.name} back end needs a key ({VARIABLES['key']}) or a URL ({VARIABLES['url']})."
            )
