from sessions_app.ingest.changes import SessionChange


def follow(changes: list[SessionChange]) -> None:
    """Called in each upload's transaction, so that a fold with a viewer takes in the new messages."""


def renumber(change: SessionChange) -> None:
    """Called once a rebuild has recreated a session's messages, which a better reader may number differently."""
