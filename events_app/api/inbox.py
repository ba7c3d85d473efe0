from datetime import datetime
from typing import Any

import msgspec
from django.http import Http404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from events_app import inbox
from events_app.api.fields import MAX_ID, IdField, MomentField
from events_app.api.shapes import InboxItem
from events_app.models import Item
from sessions_app import access
from sessions_app.api.inputs import Input, PageQuery, at_most, next_url


class InboxPage(msgspec.Struct):
    items: list[InboxItem]
    total: int
    next: str | None


class OneInboxItem(msgspec.Struct):
    item: InboxItem


class InboxItems(msgspec.Struct):
    items: list[InboxItem]


class InboxQuery(PageQuery):
    activeOnly = serializers.BooleanField(default=False)
    sessionId = serializers.UUIDField(required=False)
    scope = serializers.ChoiceField(["mine", "team"], default="mine")
    offset = serializers.IntegerField(default=0, min_value=0, max_value=2**31)


class ItemAction(Input):
    action = serializers.ChoiceField([action.value for action in inbox.Action])
    snoozedUntil = MomentField(default=None, allow_null=True, help_text="An hour from now by default.")

    def validate_snoozedUntil(self, value: datetime | None) -> datetime | None:
        if value and value <= timezone.now():
            raise serializers.ValidationError("This time has already passed.")
        return value


class BulkItemAction(ItemAction):
    ids = serializers.ListField(child=IdField(), **at_most("MAX_PAGE_SIZE"))


class AlreadyResolved(exceptions.APIException):
    status_code = 409
    default_code = "resolved"
    default_detail = "This item cannot be reopened or snoozed: its session has moved on."


class Items(APIView):
    @extend_schema(operation_id="listInboxItems", parameters=[InboxQuery], responses=InboxPage)
    def get(self, request: Request) -> Response:
        person, query = access.caller(request), InboxQuery.read(request.query_params)
        items = Item.objects.inbox_of(person, team=query["scope"] == "team")
        if "sessionId" in query:
            items = items.filter(session=access.get_session(person, query["sessionId"]))
        items = items.active() if query["activeOnly"] else items.active_first()
        start, end = query["offset"], query["offset"] + query["limit"]
        page = [InboxItem.of(item) for item in items[start:end]]
        total = len(page) if len(page) < end and not start else items.count()
        return Response(InboxPage(page, total, next_url(request, offset=end) if end < total else None))


class ItemActions(APIView):
    @extend_schema(operation_id="actOnInboxItem", request=ItemAction, responses=OneInboxItem)
    def post(self, request: Request, item_id: int) -> Response:
        body = ItemAction.read(request.data)
        if not (items := _act(request, [item_id] if item_id <= MAX_ID else [], body)):
            raise Http404("There is no such inbox item.")
        if items[0].resolved_at and body["action"] in (inbox.Action.REOPEN, inbox.Action.SNOOZE):
            raise AlreadyResolved
        return Response(OneInboxItem(items[0]))


class BulkActions(APIView):
    @extend_schema(operation_id="actOnInboxItems", request=BulkItemAction, responses=InboxItems)
    def post(self, request: Request) -> Response:
        """Answers with those of the items that the caller may see. One that has resolved itself stays so."""
        body = BulkItemAction.read(request.data)
        return Response(InboxItems(_act(request, body["ids"], body)))


def _act(request: Request, item_ids: list[int], body: dict[str, Any]) -> list[InboxItem]:
    action, until = inbox.Action(body["action"]), body["snoozedUntil"]
    items = inbox.act(person=access.caller(request), item_ids=item_ids, action=action, snoozed_until=until)
    return [InboxItem.of(item) for item in items]
