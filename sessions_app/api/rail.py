from uuid import UUID

from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from config import limits
from sessions_app import access, rail
from sessions_app.api.inputs import Input, next_url
from sessions_app.transcript.rail import RailNode


class RailQuery(Input):
    thread = serializers.UUIDField(required=False)
    limit = serializers.IntegerField(
        min_value=1, max_value=limits.MAX_PAGE_SIZE, required=False, help_text="Without it, the whole rail."
    )
    start = serializers.IntegerField(min_value=1, default=1, help_text="The index of the first message.")
    skip = serializers.IntegerField(min_value=0, default=0, help_text="Nodes to leave out at the start.")


class Rail(Struct):
    nodes: list[RailNode]
    next: str | None


class RailView(APIView):
    @extend_schema(operation_id="getRail", parameters=[RailQuery], responses=Rail)
    def get(self, request: Request, session_id: UUID) -> Response:
        """The thread's outline: its turns, model epochs, subagents, compactions and superseded exchanges."""
        query = RailQuery.read(request.query_params)
        thread = access.get_thread(
            access.get_session(access.caller(request), session_id), query.get("thread")
        )
        nodes = rail.onward(thread, query["start"])
        skip = query["skip"]
        if "limit" not in query:
            return Response(Rail(list(nodes)[skip:], None))
        end = skip + query["limit"]
        read = [node for _, node in zip(range(end + 1), nodes, strict=False)]
        if len(read) <= end:
            return Response(Rail(read[skip:], None))
        # Several nodes can stand at one message, so its index alone does not say where to go on.
        start = read[end].index
        sent = sum(node.index == start for node in read[:end])
        return Response(Rail(read[skip:end], next_url(request, start=start, skip=sent)))
