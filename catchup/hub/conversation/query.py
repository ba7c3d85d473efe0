"""What the session page and its parts are asked for."""

from typing import Annotated, Literal
from uuid import UUID

import msgspec
from django.core.exceptions import BadRequest
from django.http import HttpRequest
from msgspec import Meta, Struct

from config import limits

Position = Annotated[int, Meta(ge=0, lt=2**31)]


class Query(Struct):
    thread: UUID | None = None
    message: UUID | None = None
    outline: bool = False
    tools: Literal["shown", "hidden"] = "shown"
    find: Annotated[str, Meta(max_length=limits.MAX_QUERY_CHARS, pattern=r"^[^\x00]*$")] = ""
    # Message indexes: where to read, and the stretch that the page already has.
    before: Position | None = None
    after: Position | None = None
    around: Position | None = None
    first: Position = 0
    last: Position = 0
    revision: Position = 0
    extend: bool = False

    @classmethod
    def of(cls, request: HttpRequest) -> "Query":
        given = {name: value for name, value in request.GET.items() if value}
        try:
            return msgspec.convert(given, cls, strict=False)
        except msgspec.ValidationError as error:
            raise BadRequest(str(error)) from None
