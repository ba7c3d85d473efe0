from sessions_app.readers.codex.reader import CodexReader

__all__ = ["CodexReader"]
