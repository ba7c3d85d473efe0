from collections.abc import AsyncIterator, Iterator
from uuid import UUID

from asgiref.sync import sync_to_async
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.views import APIView

from sessions_app import export
from sessions_app.access import caller, get_session, get_thread
from sessions_app.api.inputs import Input

FORMATS = {
    "markdown": (export.as_markdown, "text/markdown", "md"),
    "transcript": (export.as_transcript, "application/x-ndjson", "jsonl"),
}


class ExportQuery(Input):
    format = serializers.ChoiceField(list(FORMATS), default="markdown")
    thread = serializers.UUIDField(required=False, help_text="By default all, the main thread first.")


class Export(APIView):
    @extend_schema(
        operation_id="exportSession",
        parameters=[ExportQuery],
        responses={(200, media_type): OpenApiTypes.BINARY for _, media_type, _ in FORMATS.values()},
    )
    def get(self, request: Request, session_id: UUID) -> StreamingHttpResponse:
        query = ExportQuery.read(request.query_params)
        session = get_session(caller(request), session_id)
        threads = [get_thread(session, query["thread"])] if "thread" in query else session.threads_in_order()
        write, media_type, suffix = FORMATS[query["format"]]
        return StreamingHttpResponse(
            _one_at_a_time(write(session, threads)),
            content_type=f"{media_type}; charset=utf-8",
            headers={"Content-Disposition": content_disposition_header(True, f"{session.id}.{suffix}")},
        )


async def _one_at_a_time(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Given a plain iterator, Django's ASGI handler reads all of it into memory first."""
    while (chunk := await sync_to_async(lambda: next(chunks, None))()) is not None:
        yield chunk
