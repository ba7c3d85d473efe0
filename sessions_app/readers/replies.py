"""What one model request wrote, as messages."""

from collections.abc import Iterable
from datetime import datetime

from sessions_app.transcript.values import Detail, Entry, Kind


def written(
    parts: Iterable[Entry],
    *,
    request: str,
    model: str,
    at: datetime | None,
    thinking: str = "",
    ends_turn: bool | None = None,
) -> list[Entry]:
    """Its replies and tool steps, less the blank ones. The thinking goes with the first."""
    entries = [part for part in parts if part.tool or part.text.strip()]
    has_tools = any(entry.tool for entry in entries)
    for entry in entries:
        entry.request, entry.model, entry.at = request, model, entry.at or at
        if entry.kind == Kind.REPLY:
            entry.detail.ends_turn = False if has_tools or entry is not entries[-1] else ends_turn
    if entries:
        entries[0].thinking = thinking.strip()
    return entries


def with_images(location: str, count: int) -> Detail:
    return Detail(images=[(location, count)] if count else [])
