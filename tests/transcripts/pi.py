"""Writes Pi sessions."""

import uuid
from datetime import timedelta

from tests.transcripts.base import Transcript


class Pi(Transcript):
    format = "pi"
    model = "claude-sonnet-4-5"

    def __init__(self, session_id=None, *, version=3, **options):
        super().__init__(session_id, **options)
        self.version = version
        self.tail = None
        header = {"type": "session", "id": self.session_id, "timestamp": self.tick(), "cwd": self.cwd}
        self.write(header | ({"version": version} if version > 1 else {}))

    @property
    def name(self):
        return f"--srv-shop--/2026-01-02T03-04-05-000Z_{self.session_id}.jsonl"

    def add(self, type, **fields):
        return self.link({"type": type, "timestamp": self.tick(), **fields})

    def link(self, entry):
        if self.version > 1:
            entry = {**entry, "id": uuid.uuid4().hex[:8], "parentId": self.tail}
            self.tail = entry["id"]
        return self.write(entry)

    def unknown(self):
        return self.add("hologram", message=[1])

    def prompt(self, text, *blocks):
        return self.add(
            "message", message={"role": "user", "content": [{"type": "text", "text": text}, *blocks]}
        )

    def assistant(self, content, stop, output=10, **fields):
        usage = {"input": 5, "output": output, "cacheRead": 95, "cacheWrite": 0}
        message = {"role": "assistant", "content": content, "model": self.model, "usage": usage}
        return self.add("message", message={**message, "stopReason": stop, **fields})

    def reply(self, text):
        return self.assistant([{"type": "text", "text": text}], "stop")

    def call(self, name, arguments, output="", *, failed=False):
        self.assistant(
            [{"type": "toolCall", "id": "call_0", "name": name, "arguments": arguments}], "toolUse"
        )
        result = {"role": "toolResult", "toolCallId": "call_0", "toolName": name, "isError": failed}
        return self.add("message", message={**result, "content": [{"type": "text", "text": output}]})

    def shell(self, command, output="", *, exit_code=0):
        suffix = f"\n\nCommand exited with code {exit_code}" if exit_code else ""
        return self.call("bash", {"command": command}, output + suffix, failed=bool(exit_code))

    def edit(self, path, old="before", new="after"):
        return self.call("edit", {"path": path, "oldText": old, "newText": new}, "Replaced.")

    def api_error(self, text="API Error: 529 Overloaded"):
        return self.assistant([], "error", output=0, errorMessage=text)

    def compact(self, summary="The story so far."):
        return self.add("compaction", summary=summary, firstKeptEntryId=self.tail, tokensBefore=150_000)

    def rewind_to(self, tail):
        self.tail = tail
        return self

    def migrated(self):
        """As Pi rewrites a format 1 file on opening it."""
        new = Pi(self.session_id, cwd=self.cwd, start=self.now)
        for entry in self.records[1:]:
            new.link(entry)
        return new

    def fork(self):
        fork = Pi(cwd=self.cwd, start=self.now + timedelta(seconds=30))
        fork.records[0]["parentSession"] = self.path
        fork.records += self.records[1:]
        fork.tail = self.tail
        return fork
