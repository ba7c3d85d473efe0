"""How every page writes icons, times and amounts. `static/base/times.js` keeps the times local and fresh."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django import template
from django.conf import settings
from django.utils import timezone
from django.utils.html import format_html

from sessions_app.models import State

register = template.Library()


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<svg class="icon" aria-hidden="true"><use href="#i-{}"/></svg>', name)


@register.simple_tag
def is_demo() -> bool:
    return settings.DEMO


@register.filter
def state(value: str) -> str:
    return format_html(
        '<span class="state" data-state="{}">{}</span>', value, State(value).label.capitalize()
    )


@register.filter
def age(at: datetime | None, suffix: str = "") -> str:
    """As "5m", or with a suffix as "5m ago"."""
    if not at:
        return ""
    minutes = int((timezone.now() - at).total_seconds() // 60)
    sizes = ((525_600, "y"), (1440, "d"), (60, "h"), (1, "m"))
    text = next((f"{minutes // size}{unit} {suffix}" for size, unit in sizes if minutes >= size), "now")
    return format_html('<time datetime="{}" data-age="{}">{}</time>', at.isoformat(), suffix, text.strip())


@register.filter
def clock(at: datetime | None) -> str:
    """The time of day, with the date unless that is today."""
    if not at:
        return ""
    return format_html('<time datetime="{}" data-clock>{}</time>', at.isoformat(), f"{at:%b %d, %H:%M}")


@register.filter
def tokens(count: int | None) -> str:
    if count is None:
        return "unknown"
    for size, unit in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if count >= size * 0.9995:
            return f"{count / size:.3g}{unit}"
    return str(count)


@register.filter
def money(dollars: float | None) -> str:
    if dollars is None:
        return "unknown"
    if 0 < dollars < 0.0001:
        return "<$0.0001"
    return f"${dollars:.4f}" if 0 < dollars < 0.01 else f"${dollars:,.2f}"


@register.filter
def lookup(mapping: Mapping[Any, Any], key: Any) -> Any:
    return mapping.get(key)


@register.filter
def capped(count: int) -> str:
    return "999+" if count > 999 else str(count)
