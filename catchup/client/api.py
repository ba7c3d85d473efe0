"""The hub's REST routes, as the commands and the MCP server use them."""

from typing import Any
from uuid import UUID

from catchup.client import login
from catchup.client.connection import Connection
from catchup.client.errors import NotFound
from catchup.client.terminal import safe_line
from config import limits

Data = dict[str, Any]
MAX_CANDIDATES = 5


class Api(Connection):
    def __init__(self, timeout: float = 30) -> None:
        super().__init__(login.current(), timeout)

    def collect(self, path: str, key: str, limit: int, **query: object) -> Data:
        """Up to `limit` of a list, across pages. `next` says whether there is more."""
        items: list[Data] = []
        for page in self.pages(path, limit=min(limit, limits.MAX_PAGE_SIZE), **query):
            items += page[key]
            if len(items) >= limit:
                break
        return {**page, key: items[:limit]}

    def sessions(self, limit: int, **query: object) -> Data:
        return self.collect("/api/sessions", "sessions", limit, **query)

    def session(self, reference: str) -> Data:
        """By a prefix of its id, or of the agent's id for it."""
        matches = self.sessions(MAX_CANDIDATES, prefix=reference)["sessions"] if reference.strip() else []
        rows = [(each["id"], each["title"]) for each in matches]
        session_id = reference if not rows and _is_uuid(reference) else _only("session", reference, rows)
        return self.get(f"/api/sessions/{UUID(session_id)}")

    def thread_id(self, session: Data, reference: str) -> str | None:
        rows = [
            (each["id"], each["label"]) for each in session["threads"] if each["id"].startswith(reference)
        ]
        return _only("thread", reference, rows) if reference else None

    def message_id(self, session: Data, reference: str, thread: str | None) -> str:
        """By its id, a prefix of that, or its number."""
        if _is_uuid(reference):
            return reference
        path, rows = f"/api/sessions/{session['id']}/messages", []
        number = reference.removeprefix("#")
        by_number = number.isdecimal() and len(number) < 8
        for page in self.pages(path, thread=thread, limit=limits.MAX_PAGE_SIZE):
            for message in page["messages"]:
                if message["index"] == int(number) if by_number else message["id"].startswith(reference):
                    rows.append((message["id"], message["text"]))
            if rows:
                break
        return _only("message", reference, rows)

    def link(self, session_id: str, message_id: str | None = None) -> str:
        return f"{self.login.url}/sessions/{session_id}{f'?message={message_id}' if message_id else ''}"


def _is_uuid(text: str) -> bool:
    try:
        return str(UUID(text)) == text.lower()
    except ValueError:
        return False


def _only(noun: str, reference: str, rows: list[tuple[str, str]]) -> str:
    if not rows:
        raise NotFound(f"No {noun} matches {reference!r}.")
    if len(rows) > 1:
        choices = "".join(f"\n  {id}  {safe_line(text)[:70]}" for id, text in rows[:MAX_CANDIDATES])
        raise NotFound(f"More than one {noun} matches {reference!r}:{choices}")
    return rows[0][0]
