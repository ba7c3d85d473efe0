from typing import Any
from uuid import UUID

from django.http import Http404
from drf_spectacular.utils import extend_schema, extend_schema_field
from msgspec import Struct
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from sessions_app import paging, seen
from sessions_app.access import caller, get_session, get_thread
from sessions_app.api import shapes
from sessions_app.api.inputs import Input, PageQuery, next_url
from sessions_app.models import Message

POSITIONS = ("before", "after", "around")


@extend_schema_field({"anyOf": [{"type": "string", "format": "uuid"}, {"type": "integer", "minimum": 0}]})
class Position(serializers.Field):
    """A message's id or its index."""

    def to_internal_value(self, data: str) -> UUID | int:
        if data.isascii() and data.isdigit() and len(data) < 10:
            return int(data)
        return serializers.UUIDField().to_internal_value(data)


class MessageQuery(PageQuery):
    thread = serializers.UUIDField(required=False)
    before = Position(required=False)
    after = Position(required=False)
    around = Position(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if sum(name in attrs for name in POSITIONS) > 1:
            raise serializers.ValidationError("Give only one of before, after and around.")
        return attrs


class MessageList(Struct):
    messages: list[shapes.MessageRow]
    next: str | None


class Messages(APIView):
    @extend_schema(operation_id="listMessages", parameters=[MessageQuery], responses=MessageList)
    def get(self, request: Request, session_id: UUID) -> Response:
        """In reading order. `next` leads to older messages, or with `after` to newer ones."""
        query = MessageQuery.read(request.query_params)
        thread = get_thread(get_session(caller(request), session_id), query.get("thread"))
        before, after, around = (
            paging.index_of(thread, query[name]) if name in query else None for name in POSITIONS
        )
        page = paging.page(thread, before=before, after=after, around=around, limit=query["limit"])
        more = None
        if after is not None and page.has_newer:
            more = next_url(request, after=page.entries[-1].id)
        elif after is None and page.has_older and page.entries:
            more = next_url(request, before=page.entries[0].id, around=None)
        return Response(MessageList([shapes.message_row(entry) for entry in page.entries], more))


class SeenBody(Input):
    messageId = serializers.UUIDField()


class Cursor(Struct, rename="camel"):
    thread_id: UUID
    index: int


class Seen(APIView):
    @extend_schema(operation_id="markSeen", request=SeenBody, responses=Cursor)
    def put(self, request: Request, session_id: UUID) -> Response:
        """Advance the caller's cursor in the message's thread. It never moves back."""
        person = caller(request)
        session = get_session(person, session_id)
        message_id = SeenBody.read(request.data)["messageId"]
        messages = Message.objects.filter(id=message_id, thread__session=session)
        if not (thread_id := messages.values_list("thread_id", flat=True).first()):
            raise Http404("This session has no such message.")
        seen.advance(person=person, message_ids=[message_id])
        return Response(Cursor(thread_id, seen.position(person, thread_id)))
