"""The tool results that the model has been shown, with a number on each thing that it may cite."""

import json
from collections.abc import Iterator
from typing import Any
from uuid import UUID

import msgspec
from msgspec import Struct

from sessions_app.transcript.text import clean

TEXT_CHARS = 1200
# The model needs no more of an id than a tool does.
ID_CHARS = 13
NOISE = {"idempotencyKey", "payloadJson", "sourceEventIds", "sourceId", "sourceKind", "messageId", "severity"}
Place = tuple[UUID, str | None]  # a session, and a message in it


class Notes:
    def __init__(self, room: int) -> None:
        self.room = room
        self.places: dict[Place, int] = {}
        self._pages: list[str] = []

    def add(self, heading: str, result: Struct | str) -> None:
        """A result takes at most half the room, so that it never pushes out the one before it."""
        lines = [result] if isinstance(result, str) else self._lines(msgspec.to_builtins(result))
        page = f"## {heading}"
        for line in lines:
            if len(page) + len(line) > self.room // 2:
                page += "\n(the rest is left out)"
                break
            page += f"\n{line}"
        self._pages.append(page)

    def __str__(self) -> str:
        pages = self._pages
        while len(pages) > 2 and sum(map(len, pages)) > self.room:
            pages = pages[1:]
        return "\n\n".join(pages)

    def _lines(self, result: dict[str, Any]) -> Iterator[str]:
        about = result.get("session", {}).get("sessionId")
        # Where a result is cut short, the newest messages are the ones to keep.
        result.get("messages", []).reverse()
        for name, value in result.items():
            for row in (value or ["none"]) if isinstance(value, list) else [value]:
                if row:
                    shown = self._numbered(row, about) if isinstance(row, dict) else row
                    yield f"{name}: {json.dumps(shown, ensure_ascii=False)}"

    def _numbered(self, row: dict[str, Any], about: str | None) -> dict[str, Any]:
        session_id = row.pop("sessionId", None) or row.pop("relatedSessionId", None) or about
        place = (UUID(session_id), row.get("messageId"))
        shown = {
            name: clean(value, TEXT_CHARS) if isinstance(value, str) else value
            for name, value in row.items()
            if name not in NOISE and value not in (None, "")
        }
        number = self.places.setdefault(place, len(self.places) + 1)
        return {"source": number, "sessionId": str(session_id)[:ID_CHARS], **shown}
