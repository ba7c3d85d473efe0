from uuid import UUID

import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from events_app import pins
from events_app.api.fields import IdField
from events_app.api.shapes import OneEvent, SystemEvent
from events_app.models import Event
from sessions_app import access
from sessions_app.api.inputs import Input, PageQuery, at_most, next_url


class PinPage(msgspec.Struct):
    pins: list[SystemEvent]
    next: str | None


class PinQuery(PageQuery):
    beforeId = IdField(required=False)


class NewPin(Input):
    messageId = serializers.UUIDField()
    summary = serializers.CharField(
        default="", allow_blank=True, allow_null=True, **at_most("MAX_EVENT_SUMMARY_CHARS")
    )


class Pins(APIView):
    @extend_schema(operation_id="listPins", parameters=[PinQuery], responses=PinPage)
    def get(self, request: Request, session_id: UUID) -> Response:
        session = access.get_session(access.caller(request), session_id)
        query = PinQuery.read(request.query_params)
        page = Event.objects.filter(session=session).pins().page(query["limit"], before=query.get("beforeId"))
        more = next_url(request, beforeId=page.events[-1].id) if page.has_more else None
        return Response(PinPage([SystemEvent.of(event) for event in page.events], more))

    @extend_schema(operation_id="pin", request=NewPin, responses={201: OneEvent})
    def post(self, request: Request, session_id: UUID) -> Response:
        person = access.caller(request)
        session, body = access.get_session(person, session_id), NewPin.read(request.data)
        event = pins.pin(
            person=person, session=session, message_id=body["messageId"], summary=body["summary"] or ""
        )
        return Response(OneEvent(SystemEvent.of(event)), status=201)


class Pin(APIView):
    @extend_schema(operation_id="unpin", responses={204: None})
    def delete(self, request: Request, session_id: UUID, message_id: UUID) -> Response:
        person = access.caller(request)
        pins.unpin(person=person, session=access.get_session(person, session_id), message_id=message_id)
        return Response(status=204)
