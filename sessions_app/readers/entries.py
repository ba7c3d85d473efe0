"""Messages that several formats make in the same way."""

from collections.abc import Iterable
from datetime import datetime

from sessions_app.transcript.values import Compaction, Detail, Entry, Kind


def written(
    parts: Iterable[Entry],
    *,
    request: str,
    model: str,
    at: datetime | None,
    thinking: str = "",
    ends_turn: bool | None = None,
) -> list[Entry]:
    """One request's replies and tool steps, less the blank ones. The thinking goes with the first."""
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


def shell_escape(key: str, command: str, output: str) -> list[Entry]:
    """A command that the person ran, and what it printed."""
    typed = Entry(key, Kind.COMMAND, f"!{command}")
    return [typed, Entry(f"{key}/output", Kind.NOTICE, output)] if output.strip() else [typed]


def compacted(key: str, compaction: Compaction, summary: str = "", *, mark: str = "") -> list[Entry]:
    boundary = Entry(key, Kind.COMPACTION, mark=mark, detail=Detail(compaction=compaction))
    return [boundary, Entry(f"{key}/summary", Kind.CONTINUATION, summary)] if summary.strip() else [boundary]
