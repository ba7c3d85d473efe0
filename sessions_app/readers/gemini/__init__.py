from sessions_app.readers.gemini.reader import GeminiReader

__all__ = ["GeminiReader"]
