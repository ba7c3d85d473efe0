from sessions_app.readers.copilot.reader import CopilotReader

__all__ = ["CopilotReader"]
