from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db.models import Model, QuerySet

Row = TypeVar("Row")
Stored = TypeVar("Stored", bound=Model)


@dataclass
class Page(Generic[Row]):
    """Django's paginator counts every row. This only learns whether there is one more."""

    rows: Sequence[Row]
    number: int
    has_next: bool


def page_of(rows: QuerySet[Stored], number: int, size: int) -> Page[Stored]:
    found = list(rows[(number - 1) * size : number * size + 1])
    return Page(found[:size], number, len(found) > size)
