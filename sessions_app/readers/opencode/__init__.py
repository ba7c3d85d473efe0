from sessions_app.readers.opencode.reader import OpenCodeReader

__all__ = ["OpenCodeReader"]
