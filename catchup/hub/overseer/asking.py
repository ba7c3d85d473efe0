"""Answers a question in a few rounds. The model names a tool in its reply, and the hub runs it."""

import re
from collections.abc import Callable
from typing import Any
from uuid import UUID

import msgspec
from django.http import Http404
from django.utils import timezone
from msgspec import Struct

from catchup.hub.overseer import scope as scopes
from catchup.hub.overseer.notes import Notes
from catchup.hub.overseer.tools import TOOLS, Tool
from config import limits
from events_app.exchanges import record_exchange
from sessions_app.models import Person
from sessions_app.transcript.masking import mask
from sessions_app.transcript.text import clean
from summaries_app import spend
from summaries_app.backends.base import ModelError, Prompt
from summaries_app.ledger import anchors
from summaries_app.ledger.prompt import RECORD_IS_DATA, fence, object_schema
from summaries_app.models import Spend

ANSWER_CHARS = 8000
# Run before the first round, so that the commonest questions take one call.
OPENING = ("query_inbox", "list_active_workers")
ARGUMENTS = ("sessionId", "query", "eventType", "state")
CITATION = re.compile(r"\[([0-9]{1,4})\]")

SYSTEM = (
    "You are the read-only overseer of a person's coding agents. You answer their question from tool results "
    "alone, say so when those do not tell, and can change nothing. You reply with one JSON object."
)
ANSWER = (
    'To answer, set "tool" to "none", write a few short plain sentences in "answer", and list in "sources" '
    "the source numbers that they rest on. Call sessions by their titles."
)


class Step(Struct):
    tool: str | None = None
    arguments: dict[str, Any] = {}
    answer: str | None = None
    sources: list[int] = []


class AnswerSource(Struct, rename="camel"):
    number: int
    session_id: UUID
    message_id: str | None
    title: str
    url: str


class Exchange(Struct, rename="camel"):
    question: str
    answer: str
    sources: list[AnswerSource]
    tools: list[str]
    model: str
    withheld_sessions: int  # kept from this model, because their summaries would not go to it either


def ask(person: Person, question: str, wanted: Callable[[], bool]) -> Exchange:
    choice, scope = scopes.for_model(person)
    question, notes, used = mask(question), Notes(choice.chunk_chars), list(OPENING)
    for name in OPENING:
        notes.add(name, TOOLS[name]().run(scope))
    for rounds_left in reversed(range(limits.MAX_OVERSEER_ROUNDS)):
        prompt = _prompt(question, notes, may_look=rounds_left > 0)
        reply = spend.call(choice, prompt, person=person, purpose=Spend.Purpose.OVERSEER, wanted=wanted)
        try:
            step = anchors.decode(reply.text, Step)
        except anchors.InvalidReply:
            continue
        if step.tool in TOOLS and rounds_left:
            _look(step.tool, step.arguments, scope, notes)
            used.append(step.tool)
        elif answer := mask(clean(step.answer or "", ANSWER_CHARS)).strip():
            cited = {*step.sources, *map(int, CITATION.findall(answer))}
            exchange = Exchange(
                question, answer, _sources(cited, notes, scope), used, reply.model, scope.withheld
            )
            # Whatever the model read may be in its answer, cited or not.
            read = {session_id for session_id, _ in notes.places}
            payload = msgspec.to_builtins(exchange)
            record_exchange(person=person, question=question, payload=payload, quoted_session_ids=read)
            return exchange
    raise ModelError("The model gave no answer within the limit MAX_OVERSEER_ROUNDS.")


def _prompt(question: str, notes: Notes, *, may_look: bool) -> Prompt:
    tools = TOOLS if may_look else {}
    menu = [f"{name}({', '.join(_parameters(tool))}): {tool.description()}" for name, tool in tools.items()]
    look = (
        'To look further first, name one of these in "tool", and leave the arguments it does not need empty:'
    )
    lines = [
        fence(str(notes)),
        RECORD_IS_DATA,
        f"It is now {timezone.now():%Y-%m-%d %H:%M} UTC. The person asks: {question}",
        ANSWER,
        *([look, *menu] if may_look else ["You must answer now."]),
    ]
    schema = object_schema(
        tool={"type": "string", "enum": ["none", *tools]},
        arguments=object_schema(**{name: {"type": "string"} for name in ARGUMENTS}),
        answer={"type": "string"},
        sources={"type": "array", "items": {"type": "integer"}},
    )
    return Prompt(SYSTEM, "\n".join(lines), schema, max_output_tokens=2000)


def _parameters(tool: type[Tool]) -> list[str]:
    return [name for name in ARGUMENTS if name in tool.schema()["properties"]]


def _look(name: str, arguments: dict[str, Any], scope: scopes.Scope, notes: Notes) -> None:
    """A mistake is shown to the model, which may put it right in its next round."""
    tool = TOOLS[name]
    given = {key: arguments[key] for key in _parameters(tool) if arguments.get(key)}
    heading = f"{name} {msgspec.json.encode(given).decode()}"
    try:
        notes.add(heading, msgspec.convert(given, tool).run(scope))
    except (msgspec.ValidationError, Http404) as error:
        notes.add(heading, f"It failed: {error}")


def _sources(cited: set[int], notes: Notes, scope: scopes.Scope) -> list[AnswerSource]:
    """A number that the model made up is dropped."""
    places = {place: number for place, number in notes.places.items() if number in cited}
    sessions = scope.sessions.in_bulk({session_id for session_id, _ in places})
    sources = []
    for (session_id, message_id), number in places.items():
        if session := sessions.get(session_id):
            url = session.get_absolute_url() + (f"?message={message_id}" if message_id else "")
            sources.append(AnswerSource(number, session_id, message_id, str(session), url))
    return sources
