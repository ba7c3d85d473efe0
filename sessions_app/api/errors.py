"""The one shape that every REST error has."""

from collections.abc import Iterator
from typing import Any

from django.db import OperationalError
from msgspec import Struct
from rest_framework import exceptions
from rest_framework.response import Response

from config import limits


class Cause(Struct, omit_defaults=True):
    code: str
    message: str
    fields: dict[str, list[str]] = {}


class Error(Struct):
    error: Cause


class OverLimit(exceptions.APIException):
    status_code = 413
    default_code = "over_limit"

    def __init__(self, name: str) -> None:
        super().__init__(f"The request is over the limit {name} ({getattr(limits, name):,}).")


class Unavailable(exceptions.APIException):
    status_code = 503
    default_code = "unavailable"
    default_detail = "The hub's database did not complete the request. Try again."


def handle(exception: Exception, context: dict[str, Any]) -> Response | None:
    # DRF's views import the renderer, which imports this module.
    from rest_framework.views import exception_handler

    from sessions_app.api.codec import Renderer

    # The schema and docs routes render other formats, but their errors have the same shape as any.
    context["request"].accepted_renderer, context["request"].accepted_media_type = (
        Renderer(),
        Renderer.media_type,
    )
    if isinstance(exception, OperationalError):
        exception = Unavailable()
    response = exception_handler(exception, context)
    if response is None:
        return None
    if isinstance(exception, exceptions.ValidationError):
        fields: dict[str, list[str]] = {}
        for name, message in _flatten(exception.detail):
            fields.setdefault(name or "request", []).append(message)
        text = " ".join(f"{name}: {' '.join(messages)}" for name, messages in fields.items())
        response.data = Error(Cause("invalid", text, fields))
    else:
        detail = response.data["detail"]
        response.data = Error(Cause(detail.code, str(detail)))
    return response


def _flatten(detail: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from _flatten(inner, name if key == "non_field_errors" else f"{name}.{key}".lstrip("."))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _flatten(inner, name)
    else:
        yield name, str(detail)
