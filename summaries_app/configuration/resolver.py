from sessions_app.models import Person
from summaries_app.backends.base import Choice


class NoModel(Exception):
    """No model is set up for this session. The message says how to add one."""


class UnusableSetting(Exception):
    """The message names the setting at fault."""


def resolve(*, owner: Person, agent: str, model: str = "", effort: str = "") -> Choice:
    """The model for a session of this owner and agent, with an opening's overrides. It calls nothing."""
    raise NotImplementedError
