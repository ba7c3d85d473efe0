"""Reads OpenCode's SQLite database while OpenCode writes to it. Only the conversation tables are touched."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from sessions_app.readers import wholes
from sessions_app.readers.base import Document
from sessions_app.readers.fields import Record
from sessions_app.readers.opencode.records import session_records


def documents(path: Path, since: float) -> Iterator[Document]:
    """Each session is read in a short transaction, since a long one keeps OpenCode's log from shrinking."""
    with closing(
        sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, check_same_thread=False)
    ) as db:
        db.row_factory = sqlite3.Row
        db.text_factory = lambda data: data.decode(errors="replace")
        tables = {row["name"] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        # An upgraded database keeps its stale 1.x tables, and late 1.x already has `session_message`.
        is_v2 = "session_v2" in tables
        table = "session_v2" if is_v2 else "session"
        sessions = {row["id"]: dict(row) for row in db.execute(f"SELECT * FROM {table}")}
        content = tables & ({"session_message", "session_part"} if is_v2 else {"message", "part"})
        changed = _changed(db, [table, *content], since) if since else None
        for session_id in sorted(sessions, key=lambda each: -(sessions[each].get("time_updated") or 0)):
            if changed is None or session_id in changed:
                with db:
                    db.execute("BEGIN")
                    messages = (
                        _messages_v2(db, session_id, content) if is_v2 else _messages_v1(db, session_id)
                    )
                yield Document(session_id, session_records(_info(session_id, sessions), messages))


def _changed(db: sqlite3.Connection, tables: list[str], since: float) -> set[str] | None:
    """A session's own time can lag its parts. None if the rows carry no times to tell by."""
    changed: set[str] = set()
    for number, table in enumerate(tables):
        if "time_updated" not in {row["name"] for row in db.execute(f"PRAGMA table_info({table})")}:
            return None
        query = f"SELECT DISTINCT {'session_id' if number else 'id'} FROM {table} WHERE time_updated >= ?"
        changed.update(row[0] for row in db.execute(query, (since * 1000,)))
    return changed


def _info(session_id: str, sessions: dict[str, Record]) -> Record:
    row, ancestors = sessions[session_id], [session_id]
    while (parent := sessions.get(ancestors[-1], {}).get("parent_id")) and parent not in ancestors:
        ancestors.append(parent)
    return {
        "id": session_id,
        "rootID": ancestors[-1] if len(ancestors) > 1 else None,
        "forkID": row.get("fork_session_id"),
        "directory": row.get("directory"),
        "title": row.get("title"),
        "revert": _data(row.get("revert")),
        "time": {"created": row.get("time_created")},
    }


def _messages_v1(db: sqlite3.Connection, session_id: str) -> list[Record]:
    parts = defaultdict(list)
    for row in db.execute(
        "SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id", (session_id,)
    ):
        parts[row["message_id"]].append(_data(row["data"]))
    query = "SELECT id, time_created, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    return [
        {"info": {"time": {"created": created}, **_data(data), "id": message_id}, "parts": parts[message_id]}
        for message_id, created, data in db.execute(query, (session_id,))
    ]


def _messages_v2(db: sqlite3.Connection, session_id: str, tables: set[str]) -> list[Record]:
    parts = defaultdict(list)
    if "session_part" in tables:  # later 2.x releases move long content out of the row
        query = "SELECT message_id, data FROM session_part WHERE session_id = ? ORDER BY ordinal"
        for row in db.execute(query, (session_id,)):
            parts[row["message_id"]].append(_data(row["data"]))
    messages = []
    for row in map(
        dict, db.execute("SELECT * FROM session_message WHERE session_id = ? ORDER BY seq", (session_id,))
    ):
        message = {"id": row.get("id") or str(row["seq"]), **_data(row["data"]), "type": row["type"]}
        inline = message.get("content")
        messages.append(
            message | {"content": parts[message["id"]] + (inline if isinstance(inline, list) else [])}
        )
    return messages


def _data(text: object) -> Record:
    """One bad row must not hide its session. It becomes an empty record, which the reader counts."""
    with suppress(ValueError):
        return wholes.load(text.decode(errors="replace") if isinstance(text, bytes) else str(text))
    return {}
