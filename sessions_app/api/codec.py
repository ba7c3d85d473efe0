"""JSON in and out through msgspec, so that a view can answer with a Struct."""

from collections.abc import Mapping
from typing import IO, Any

import msgspec
from rest_framework import exceptions, parsers, renderers

from config import limits
from sessions_app.api.errors import OverLimit

# Only DRF's own subclasses of str need the hook.
_encoder = msgspec.json.Encoder(enc_hook=lambda value: "".join(value))


class Renderer(renderers.BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(
        self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None
    ) -> bytes:
        return b"" if data is None else _encoder.encode(data)


class Parser(parsers.BaseParser):
    media_type = "application/json"

    def parse(
        self,
        stream: IO[bytes],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        body = stream.read(limits.MAX_REQUEST_BYTES + 1)
        if len(body) > limits.MAX_REQUEST_BYTES:
            raise OverLimit("MAX_REQUEST_BYTES")
        try:
            return msgspec.json.decode(body)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise exceptions.ParseError(f"The body is not valid JSON: {error}") from None
