from sessions_app.readers.claude.reader import ClaudeReader

__all__ = ["ClaudeReader"]
