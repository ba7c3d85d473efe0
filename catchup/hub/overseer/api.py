from collections.abc import Callable
from typing import Any

import msgspec
from django.http import Http404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Struct
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from catchup.hub.overseer import asking
from catchup.hub.overseer.scope import Scope
from catchup.hub.overseer.tools import TOOLS
from config import limits
from events_app.api.shapes import OneEvent, SystemEvent
from events_app.exchanges import record_exchange
from sessions_app import access
from sessions_app.api.inputs import Input, at_most
from summaries_app import spend
from summaries_app.backends.base import ModelError
from summaries_app.configuration.resolver import NoModel, UnusableSetting


class ToolListing(Struct, rename="camel"):
    name: str
    description: str
    input_schema: dict[str, Any]


class OverseerIdentity(Struct, rename="camel"):
    name: str
    description: str
    read_only: bool
    caller: str
    tools: list[ToolListing]


class Question(Input):
    question = serializers.CharField(
        **at_most("MAX_QUESTION_CHARS"),
    )


class ConvoTurn(Question):
    answer = serializers.CharField(
        allow_blank=True,
        **at_most("MAX_CONVO_TURN_CHARS"),
    )
    relatedSessionId = serializers.UUIDField(required=False)
    quotedSessionIds = serializers.ListField(
        child=serializers.UUIDField(),
        default=list,
        max_length=limits.MAX_PAGE_SIZE,
        help_text="Purging any of these sessions deletes the exchange.",
    )


class NoAnswer(exceptions.APIException):
    def __init__(self, status: int, code: str, cause: object) -> None:
        super().__init__(str(cause), code)
        self.status_code = status


class Identity(APIView):
    @extend_schema(operation_id="getOverseerIdentity", responses=OverseerIdentity)
    def get(self, request: Request) -> Response:
        tools = [ToolListing(name, tool.description(), tool.schema()) for name, tool in TOOLS.items()]
        description = "Reads the sessions, events and inbox that its caller may see, and changes nothing."
        return Response(
            OverseerIdentity("overseer", description, True, access.caller(request).username, tools)
        )


class Tools(APIView):
    @extend_schema(
        operation_id="runOverseerTool",
        parameters=[OpenApiParameter("tool", str, OpenApiParameter.PATH, enum=list(TOOLS))],
        request=OpenApiTypes.OBJECT,
        responses=OpenApiTypes.OBJECT,
    )
    def post(self, request: Request, tool: str) -> Response:
        """The body is the tool's arguments. The identity route gives each tool's schema."""
        if tool not in TOOLS:
            raise Http404(f"There is no such tool. The overseer has {', '.join(TOOLS)}.")
        try:
            call = msgspec.convert(request.data if request.stream else {}, TOOLS[tool])
        except msgspec.ValidationError as error:
            raise exceptions.ValidationError(str(error)) from None
        return Response(call.run(Scope(access.caller(request))))


class ConvoTurns(APIView):
    @extend_schema(operation_id="recordConvoTurn", request=ConvoTurn, responses={201: OneEvent})
    def post(self, request: Request) -> Response:
        """Records an exchange held elsewhere, for the caller's eyes only."""
        person, body = access.caller(request), ConvoTurn.read(request.data)
        related, quoted = body.get("relatedSessionId"), set(body["quotedSessionIds"])
        if Scope(person).sessions.filter(id__in=quoted).count() < len(quoted):
            raise Http404("A quoted session was not found.")
        event = record_exchange(
            person=person,
            question=body["question"],
            payload={"question": body["question"], "answer": body["answer"]},
            quoted_session_ids=quoted,
            session=access.get_session(person, related) if related else None,
        )
        return Response(OneEvent(SystemEvent.of(event)), status=201)


class Converse(APIView):
    @extend_schema(operation_id="askOverseer", request=Question, responses=asking.Exchange)
    def post(self, request: Request, still_there: Callable[[], bool]) -> Response:
        """Answers with the summaries' model and budget. Closing the connection aborts the model's call."""
        question = Question.read(request.data)["question"]
        try:
            return Response(asking.ask(access.caller(request), question, still_there))
        except NoModel as error:
            raise NoAnswer(409, "no_model", error) from None
        except UnusableSetting as error:
            raise NoAnswer(409, "unusable_setting", error) from None
        except spend.OverBudget as error:
            raise NoAnswer(429, "over_budget", error) from None
        except ModelError as error:
            raise NoAnswer(424, "model_failed", error) from None
        except spend.Abandoned:
            raise NoAnswer(408, "abandoned", "The connection was closed.") from None
