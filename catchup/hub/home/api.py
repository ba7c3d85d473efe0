"""What the briefing's scripts ask of the hub."""

from django.http import QueryDict
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from catchup.hub.home import triage
from catchup.hub.home.briefing import Briefing, Group
from catchup.hub.home.filters import HomeFilters
from config import limits
from events_app.models import Item
from sessions_app.access import caller, get_session
from sessions_app.api.inputs import Input, at_most

MAX_ALERTS = 20


class Alert(Struct):
    id: int  # of the event that leads the inbox item
    title: str
    text: str
    url: str


class Attention(Struct, rename="camel"):
    needs_you: int
    inbox: int
    newest: list[Alert]


class SnoozeInput(Input):
    sessionId = serializers.UUIDField()


class ShownInput(SnoozeInput):
    through = serializers.IntegerField(min_value=0, max_value=2**31 - 1, help_text="A message's index.")


class MarkSeenInput(Input):
    shown = serializers.ListField(child=ShownInput(), **at_most("MAX_PAGE_SIZE"))
    until = serializers.DateTimeField(required=False, help_text="Also mark sessions last active by then.")
    filters = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=limits.MAX_QUERY_CHARS * 4,
        help_text="The home page's query.",
    )


class AttentionView(APIView):
    @extend_schema(operation_id="get_attention", responses=Attention)
    def get(self, request: Request) -> Response:
        """How many of the caller's sessions need them, and their newest inbox items."""
        person = caller(request)
        items = Item.objects.inbox_of(person).active()
        newest = [
            Alert(item.lead.id, item.title, item.summary, item.session.get_absolute_url())
            for item in items.order_by("-id")[:MAX_ALERTS]
        ]
        return Response(Attention(Briefing(person).group(Group.NEEDS_YOU).count(), items.count(), newest))


class MarkSeenView(APIView):
    @extend_schema(operation_id="mark_sessions_seen", request=MarkSeenInput, responses={204: None})
    def post(self, request: Request) -> Response:
        """Advance the caller's seen cursor in many sessions."""
        person, asked = caller(request), MarkSeenInput.read(request.data)
        shown = {each["sessionId"]: each["through"] for each in asked["shown"]}
        triage.mark_seen(person=person, shown=shown)
        if "until" in asked:
            briefing = HomeFilters(QueryDict(asked["filters"]), person).briefing()
            triage.mark_rest_seen(briefing=briefing, until=asked["until"], shown=shown)
        return Response(status=204)


class SnoozeView(APIView):
    @extend_schema(operation_id="snooze_session", request=SnoozeInput, responses={204: None})
    def post(self, request: Request) -> Response:
        """Keep a session, and its inbox item, out of the caller's way for an hour."""
        person = caller(request)
        triage.snooze(person=person, session=get_session(person, SnoozeInput.read(request.data)["sessionId"]))
        return Response(status=204)
