from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.utils.urls import remove_query_param, replace_query_param

from config import limits


class Input(serializers.Serializer):
    """Query parameters or a request body, with camelCase field names."""

    @classmethod
    def read(cls, data: Any) -> dict[str, Any]:
        serializer = cls(data=data)
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data


def at_most(limit: str, measure: str = "max_length") -> dict[str, Any]:
    """A field's options that hold it to a limit, and name that limit in the error."""
    most = getattr(limits, limit)
    return {measure: most, "error_messages": {measure: f"This is over the limit {limit} ({most:,})."}}


class SearchText(serializers.CharField):
    def __init__(self, *, required: bool = False, **options: Any) -> None:
        super().__init__(required=required, allow_blank=True, **at_most("MAX_QUERY_CHARS"), **options)


class PageQuery(Input):
    limit = serializers.IntegerField(min_value=1, default=50, **at_most("MAX_PAGE_SIZE", "max_value"))


def next_url(request: Request, **parameters: object) -> str:
    """This request's URL with some parameters replaced, or removed where they are None."""
    url = request.build_absolute_uri()
    for name, value in parameters.items():
        url = remove_query_param(url, name) if value is None else replace_query_param(url, name, str(value))
    return url
