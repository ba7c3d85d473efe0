"""Where one person's transcripts would go, and whether the model there answers."""

import time

import msgspec
from msgspec import Struct

from sessions_app.models import Person
from sessions_app.transcript.text import one_line
from summaries_app import spend
from summaries_app.backends import AGENT_CLIS
from summaries_app.backends.base import Choice, ModelError, Prompt, Reply
from summaries_app.configuration.resolver import NoModel, UnusableSetting, choose
from summaries_app.configuration.setup import Setup
from summaries_app.ledger.prompt import object_schema
from summaries_app.models import Spend

TRIAL = Prompt(
    "You reply with one JSON object.",
    'This is a test of the connection. Reply with {"ok": true}.',
    object_schema(ok={"type": "boolean"}),
    max_output_tokens=1000,
)


class Destination(Struct):
    sessions: str
    choice: Choice | None = None
    problem: str = ""


class Trial(Struct):
    choice: Choice
    seconds: float
    reply: Reply | None = None
    problem: str = ""


def destinations(setup: Setup, person: Person) -> list[Destination]:
    """Sessions that have no model are left out."""
    groups = {"": "All"} if setup.backend else {name: cli.label for name, cli in AGENT_CLIS.items()}
    found = []
    for agent, sessions in groups.items():
        try:
            found.append(Destination(sessions, choose(setup, owner=person, agent=agent)))
        except UnusableSetting as error:
            found.append(Destination(sessions, problem=str(error)))
        except NoModel:
            continue
    return found


def try_out(choice: Choice, person: Person) -> Trial:
    """One small call, which holds no transcript."""
    started, reply, problem = time.monotonic(), None, ""
    try:
        reply = spend.call(choice, TRIAL, person=person, purpose=Spend.Purpose.TEST)
        msgspec.json.decode(reply.text, type=dict)
    except (ModelError, UnusableSetting) as error:
        problem = in_full(error, choice)
    except msgspec.DecodeError:
        problem = "The model answered, but not with the JSON that it was asked for."
    return Trial(choice, time.monotonic() - started, reply, problem)


def in_full(error: ModelError | UnusableSetting, choice: Choice) -> str:
    """With the provider's own words, for a call that sent no transcript."""
    detail = error.detail if isinstance(error, ModelError) else ""
    if choice.key:
        detail = detail.replace(choice.key, "…")
    return f"{error} {one_line(detail, 400)}".strip()
