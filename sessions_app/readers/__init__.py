from sessions_app.readers.base import Reader
from sessions_app.readers.cctrace import TraceReader
from sessions_app.readers.claude import ClaudeReader
from sessions_app.readers.codex import CodexReader
from sessions_app.readers.copilot import CopilotReader
from sessions_app.readers.gemini import GeminiReader
from sessions_app.readers.opencode import OpenCodeReader
from sessions_app.readers.pi import PiReader

READERS: dict[str, type[Reader]] = {
    reader.format: reader
    for reader in (
        ClaudeReader,
        CodexReader,
        PiReader,
        GeminiReader,
        CopilotReader,
        OpenCodeReader,
        TraceReader,
    )
}
