"""The collector's routes."""

from collections.abc import Mapping
from typing import IO, Any

import msgspec
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, parsers, permissions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from catchup.hub import pipeline
from config import limits
from sessions_app import protocol
from sessions_app.accounts.authentication import DeviceAuthentication
from sessions_app.api.errors import OverLimit
from sessions_app.api.inputs import Input, next_url
from sessions_app.models import Device
from sessions_app.transcript.masking import mask_value

RECEIPTS_PER_PAGE = 5000


class UploadParser(parsers.BaseParser):
    media_type = protocol.MEDIA_TYPE

    def parse(
        self,
        stream: IO[bytes],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        try:
            upload = msgspec.msgpack.decode(stream.read(), type=protocol.Upload)
            upload.report = mask_value(upload.report)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise exceptions.ParseError(f"The body is not an upload: {error}") from None
        if len(upload.pieces) > limits.MAX_UPLOAD_PIECES:
            raise OverLimit("MAX_UPLOAD_PIECES")
        return upload


class ReceiptsQuery(Input):
    after = serializers.UUIDField(required=False)
    limit = serializers.IntegerField(min_value=1, max_value=RECEIPTS_PER_PAGE, default=RECEIPTS_PER_PAGE)


class Uploads(APIView):
    authentication_classes = [DeviceAuthentication]
    permission_classes = [permissions.IsAuthenticated]
    parser_classes = [UploadParser]

    @extend_schema(operation_id="listUploads", parameters=[ReceiptsQuery], responses=protocol.Receipts)
    def get(self, request: Request) -> Response:
        """Where the hub stands in each of this device's files."""
        assert isinstance(request.auth, Device)
        query = ReceiptsQuery.read(request.query_params)
        sources = request.auth.sources.defer("reader_state", "hints").order_by("id")
        found = list(
            (sources.filter(id__gt=query["after"]) if "after" in query else sources)[: query["limit"]]
        )
        more = next_url(request, after=found[-1].id) if len(found) == query["limit"] else None
        return Response(protocol.Receipts([source.receipt() for source in found], more))

    @extend_schema(
        operation_id="upload", request={protocol.MEDIA_TYPE: OpenApiTypes.BINARY}, responses=protocol.Receipts
    )
    def post(self, request: Request) -> Response:
        """Store pieces of transcripts. The answer comes once they are committed and readable."""
        assert isinstance(request.auth, Device)
        upload: object = request.data
        if not isinstance(upload, protocol.Upload):
            raise exceptions.ParseError("The body is empty.")
        return Response(protocol.Receipts(pipeline.accept(request.auth, upload)))
