from uuid import UUID

from sessions_app.ingest.changes import SessionChange


def record(changes: list[SessionChange], *, replaying: bool = False) -> None:
    """Append the events these changes show, and update state and inbox. Last in its transaction.

    A rebuild is `replaying`: whatever it finds that is new asks for no attention.
    """


def reset(session_ids: list[UUID]) -> None:
    """Drop what the recorder remembers of these sessions' transcripts, before a rebuild reads them again."""


def replay(session_ids: list[UUID]) -> None:
    """Recreate their state, inbox items and pins from the log, after a rebuild has read them again."""
