import re
from typing import Any

import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, permissions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from config import limits
from events_app import posting
from events_app.api.fields import IdField
from events_app.api.shapes import OneEvent, SystemEvent
from events_app.models import Event, Tab
from events_app.values import BOOKKEEPING, EventType
from sessions_app import access
from sessions_app.api.errors import OverLimit
from sessions_app.api.inputs import Input, PageQuery, SearchText, at_most, next_url
from sessions_app.models import Person, Session
from sessions_app.transcript.masking import mask
from sessions_app.transcript.text import moment

RESERVED_TYPES = {*BOOKKEEPING, EventType.VALIDATION_ERROR, "notify", "stale"}
RESERVED_KEY = re.compile(r"session:[^:]+:message:")
RESERVED_PAYLOAD = {"messageId", "threadId", "after"}


class EventPage(msgspec.Struct):
    events: list[SystemEvent]
    total: int
    next: str | None


class EventQuery(PageQuery):
    sessionId = serializers.UUIDField(required=False)
    eventType = serializers.CharField(default="", allow_blank=True, max_length=64)
    tab = serializers.ChoiceField(Tab.values, required=False)
    q = SearchText(default="")
    attentionCandidate = serializers.BooleanField(default=None, allow_null=True)
    includeRetracted = serializers.BooleanField(default=False)
    beforeId = IdField(required=False)
    afterId = IdField(required=False, help_text="Follow the log from here, oldest first.")


class NewEvent(Input):
    relatedSessionId = serializers.UUIDField(required=False)
    agent = serializers.SlugField(required=False, max_length=20)
    sourceId = serializers.CharField(required=False, max_length=200)
    eventType = serializers.RegexField(r"^[a-z][a-z0-9_.:-]*$", max_length=64)
    summary = serializers.CharField(**at_most("MAX_EVENT_SUMMARY_CHARS"))
    idempotencyKey = serializers.CharField(**at_most("MAX_EVENT_KEY_CHARS"))
    ts = IdField(required=False, help_text="When it happened, in epoch milliseconds.")
    payload = serializers.DictField(default=dict)

    def validate_eventType(self, value: str) -> str:
        if value in RESERVED_TYPES or value.startswith(("operator_", "inbox_")):
            raise serializers.ValidationError(f"Only the hub records events of type {value}.")
        return value

    def validate_idempotencyKey(self, value: str) -> str:
        if RESERVED_KEY.match(value):
            raise serializers.ValidationError("Keys that name a session and a message belong to the hub.")
        return value

    def validate_ts(self, value: int) -> int:
        if not moment(value):
            raise serializers.ValidationError("This is not a time from 2000 to 2199 in epoch milliseconds.")
        return value

    def validate_payload(self, value: dict[str, Any]) -> dict[str, Any]:
        text = msgspec.json.encode(value)
        if len(text) > limits.MAX_EVENT_PAYLOAD_BYTES:
            raise OverLimit("MAX_EVENT_PAYLOAD_BYTES")
        if text.count(b"[") + text.count(b"{") > limits.MAX_NESTING:
            raise OverLimit("MAX_NESTING")
        if rb"\u0000" in text.replace(rb"\\", b""):
            raise serializers.ValidationError("Null characters are not allowed.")
        if taken := RESERVED_PAYLOAD & value.keys():
            raise serializers.ValidationError(f"Only the hub sets {', '.join(sorted(taken))}.")
        if not isinstance(value.get("action", ""), str):
            raise serializers.ValidationError("action must be text.")
        return value

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "relatedSessionId" not in attrs and not {"agent", "sourceId"} <= attrs.keys():
            raise serializers.ValidationError("Name the session by relatedSessionId, or agent and sourceId.")
        return attrs


class Events(APIView):
    def get_permissions(self) -> Any:
        # A hook posts with the collector's token, which may be limited to uploading.
        return [permissions.IsAuthenticated()] if self.request.method == "POST" else super().get_permissions()

    @extend_schema(operation_id="listEvents", parameters=[EventQuery], responses=EventPage)
    def get(self, request: Request) -> Response:
        person, query = access.caller(request), EventQuery.read(request.query_params)
        if "sessionId" in query:
            events = Event.objects.of_session(access.get_session(person, query["sessionId"]), person)
        else:
            events = Event.objects.visible_to(person)
        events = events.matching(
            event_type=query["eventType"],
            tab=query.get("tab", ""),
            q=query["q"],
            attention=query["attentionCandidate"],
            include_retracted=query["includeRetracted"],
        )
        page = events.page(query["limit"], before=query.get("beforeId"), after=query.get("afterId"))
        cursor = "afterId" if "afterId" in query else "beforeId"
        more = next_url(request, **{cursor: page.events[-1].id}) if page.has_more else None
        is_whole = not (page.has_more or {"beforeId", "afterId"} & query.keys())
        total = len(page.events) if is_whole else events.capped_count()
        return Response(EventPage([SystemEvent.of(event) for event in page.events], total, more))

    @extend_schema(operation_id="postEvent", request=NewEvent, responses={200: OneEvent, 201: OneEvent})
    def post(self, request: Request) -> Response:
        body = NewEvent.read(request.data)
        event, is_new = posting.post(
            session=_own_session(access.caller(request), body),
            event_type=body["eventType"],
            key=body["idempotencyKey"],
            summary=body["summary"],
            payload=body["payload"],
            at=moment(body.get("ts")),
        )
        return Response(OneEvent(SystemEvent.of(event)), status=201 if is_new else 200)


def _own_session(person: Person, body: dict[str, Any]) -> Session:
    if "relatedSessionId" not in body:
        return Session.identified(owner_id=person.id, agent=body["agent"], source_id=mask(body["sourceId"]))
    session = access.get_session(person, body["relatedSessionId"])
    if session.owner_id != person.id:
        raise exceptions.PermissionDenied("Only its owner can post events to a session.")
    return session
