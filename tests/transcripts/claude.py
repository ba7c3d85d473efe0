"""Writes Claude Code transcripts, a step at a time."""

import uuid
from datetime import timedelta

from tests.transcripts.base import Transcript, steps


class Claude(Transcript):
    format = "claude"
    model = "claude-sonnet-4-5"

    def __init__(self, session_id=None, *, cwd="/srv/shop", start=None, agent_id=None):
        super().__init__(session_id, cwd=cwd, start=start)
        self.agent_id = agent_id
        self.tail = None

    @property
    def name(self):
        if self.agent_id:
            return f"{self.session_id}/subagents/agent-{self.agent_id}.jsonl"
        return f"{self.session_id}.jsonl"

    @property
    def path(self):
        return f"/transcripts/shop/{self.name}"

    def save(self, folder):
        """Write the file, or append what it lacks."""
        path = folder / self.name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(bytes(self)[file.tell() :])
        return path

    def add(self, type, **fields):
        record = {
            "type": type,
            "uuid": str(uuid.uuid4()),
            "parentUuid": self.tail,
            "sessionId": self.session_id,
            "timestamp": self.tick(),
            "cwd": self.cwd,
            "gitBranch": "main",
            "isSidechain": bool(self.agent_id),
            **({"agentId": self.agent_id} if self.agent_id else {}),
            **fields,
        }
        self.tail = record["uuid"]
        return self.write(record)

    def unknown(self):
        return self.add("hologram", data="new")

    def prompt(self, text, **fields):
        return self.add("user", message={"role": "user", "content": text}, **fields)

    def block(self, block, *, stop=None, id=None, output_tokens=10, **fields):
        usage = {"input_tokens": 5, "cache_read_input_tokens": 95, "output_tokens": output_tokens}
        id = id or f"msg_{uuid.uuid4().hex}"
        message = {"id": id, "model": self.model, "content": [block], "stop_reason": stop, "usage": usage}
        return self.add("assistant", message=message, **fields)

    def reply(self, text, *, stop="end_turn", **fields):
        return self.block({"type": "text", "text": text}, stop=stop, **fields)

    def call(self, name, input, *, call_id=None, **fields):
        self.call_id = call_id or f"toolu_{uuid.uuid4().hex}"
        block = {"type": "tool_use", "id": self.call_id, "name": name, "input": input}
        return self.block(block, stop="tool_use", **fields)

    def result(self, output="", *, failed=False, call_id=None, **fields):
        block = {"type": "tool_result", "tool_use_id": call_id or self.call_id, "content": output}
        return self.prompt([{**block, "is_error": failed}], **fields)

    def shell(self, command, output="", *, exit_code=0):
        prefix = f"Exit code {exit_code}\n" if exit_code else ""
        return self.call("Bash", {"command": command}).result(prefix + output, failed=bool(exit_code))

    def edit(self, path, old="before", new="after"):
        return self.call("Edit", {"file_path": path, "old_string": old, "new_string": new}).result("Updated.")

    def plan(self, **statuses):
        return self.call("TodoWrite", {"todos": steps(statuses, "content")}).result("Saved.")

    def api_error(self, text="API Error: 529 Overloaded"):
        self.reply(text, stop="stop_sequence", isApiErrorMessage=True, output_tokens=0)
        self.records[-1]["message"]["model"] = "<synthetic>"
        return self

    def compact(self, summary="This session is being continued from a previous conversation."):
        metadata = {"trigger": "auto", "preTokens": 150_000, "postTokens": 9000}
        self.add(
            "system",
            subtype="compact_boundary",
            parentUuid=None,
            logicalParentUuid=self.tail,
            compactMetadata=metadata,
        )
        return self.prompt(summary, isCompactSummary=True)

    def rewind_to(self, tail):
        """The next prompt follows `tail`, a value that `self.tail` once had."""
        self.tail = tail
        return self

    def fork(self):
        """A new session that opens with a copy of this one, as `--fork-session` writes it."""
        fork = Claude(cwd=self.cwd, start=self.now + timedelta(seconds=30))
        fork.records = [{**record, "sessionId": fork.session_id} for record in self.records]
        fork.tail = self.tail
        return fork
