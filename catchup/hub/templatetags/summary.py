from typing import Any

from django import template

from sessions_app.models import Person, Thread
from summaries_app import summary

register = template.Library()


@register.simple_tag
def summary_hint(person: Person, thread: Thread) -> str:
    return summary.hint(person, thread)


@register.filter
def split_latest(items: list[Any], count: int) -> dict[str, list[Any]]:
    """The latest few, and the earlier ones to fold away, unless that would hide hardly any."""
    cut = len(items) - count if len(items) > count + 2 else 0
    return {"earlier": items[:cut], "latest": items[cut:]}


@register.filter
def relative_to(path: str, folder: str) -> str:
    return path.removeprefix(f"{folder}/") if folder else path
