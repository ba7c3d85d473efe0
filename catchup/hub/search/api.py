from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from catchup.hub.search.query import Hit, search
from config import limits
from sessions_app.access import caller
from sessions_app.api.inputs import PageQuery, SearchText, at_most, next_url
from sessions_app.transcript.passages import Sort


class SearchQuery(PageQuery):
    q = SearchText(required=True, help_text="Words, or the starts of words. A phrase goes in quotes.")
    project = SearchText()
    agent = SearchText()
    kind = serializers.ChoiceField([sort.value for sort in Sort], required=False, allow_blank=True)
    sessionId = serializers.UUIDField(required=False, source="session_id")
    offset = serializers.IntegerField(min_value=0, default=0, **at_most("MAX_SEARCH_OFFSET", "max_value"))


class HitList(Struct):
    hits: list[Hit]
    next: str | None


class Search(APIView):
    @extend_schema(operation_id="search", parameters=[SearchQuery], responses=HitList)
    def get(self, request: Request) -> Response:
        """The best of the newest matches come first."""
        query = SearchQuery.read(request.query_params)
        hits, has_more = search(caller(request), **query)
        end = query["offset"] + len(hits)
        more = next_url(request, offset=end) if has_more and end <= limits.MAX_SEARCH_OFFSET else None
        return Response(HitList(hits, more))
