"""Writes Gemini CLI chats."""

import json
from hashlib import sha256

from tests.transcripts.base import Transcript, steps


class Gemini(Transcript):
    format = "gemini"
    model = "gemini-2.5-pro"

    def __init__(self, session_id=None, *, parent=None, **options):
        super().__init__(session_id, **options)
        self.parent = parent
        self.history = {}
        project = sha256(self.cwd.encode()).hexdigest()
        self.write(
            {"sessionId": self.session_id, "projectHash": project, "kind": "subagent" if parent else "main"}
        )
        context = f"<session_context>\n- **Workspace Directories:**\n  - {self.cwd}\n</session_context>"
        self.set_history([self.message("user", [{"text": context}])])

    @property
    def name(self):
        if self.parent:
            return f"shop/chats/{self.parent}/{self.session_id}.jsonl"
        return f"shop/chats/session-2026-01-02T03-04-{self.session_id[:8]}.jsonl"

    @property
    def tail(self):
        return len(self.history)

    def save_whole(self, folder):
        """In the older form: one object, rewritten as it grows."""
        path = self.save(
            folder, json.dumps({**self.records[0], "messages": [*self.history.values()]}, indent=2).encode()
        )
        return path.replace(path.with_suffix(".json"))

    def message(self, type, content, **fields):
        return {"id": self.new_id(), "timestamp": self.tick(), "type": type, "content": content, **fields}

    def add(self, message):
        self.history[message["id"]] = message
        return self.write(message).write({"$set": {"lastUpdated": self.tick()}})

    def set_history(self, messages):
        self.history = {message["id"]: message for message in messages}
        return self.write({"$set": {"messages": messages, "lastUpdated": self.tick()}})

    def prompt(self, text, *parts):
        return self.add(self.message("user", [{"text": text}, *parts]))

    def reply(self, text, **fields):
        tokens = {"input": 100, "output": 6, "cached": 95, "thoughts": 4, "tool": 0, "total": 110}
        return self.add(self.message("gemini", text, model=self.model, tokens=tokens, **fields))

    def call(self, name, args, output="", **fields):
        self.reply("", thoughts=[{"subject": "Next", "description": f"Use {name}."}])
        result = [{"functionResponse": {"id": "call", "name": name, "response": {"output": output}}}]
        call = {"id": "call", "name": name, "args": args, "result": result, "status": "success", **fields}
        return self.add({**self.records[-2], "toolCalls": [call]}).add(self.message("user", result))

    def shell(self, command, output="", *, exit_code=0):
        suffix = f"\nExit Code: {exit_code}" if exit_code else ""
        return self.call("run_shell_command", {"command": command}, f"Output: {output}{suffix}")

    def edit(self, path, old="before", new="after"):
        return self.call("replace", {"file_path": path, "old_string": old, "new_string": new})

    def plan(self, **statuses):
        return self.call("write_todos", {"todos": steps(statuses, "description")})

    def api_error(self, text="API Error: 529 Overloaded"):
        return self.add(self.message("error", f"[{text}]"))

    def compact(self, summary="The story so far."):
        context, *rest = self.history.values()
        stock = "Got it. Thanks for the additional context!"
        opening = [
            context,
            self.message("user", [{"text": summary}]),
            self.message("gemini", [{"text": stock}]),
        ]
        kept = [self.message(each["type"], each["content"]) for each in rest[-2:]]
        return self.set_history(opening + kept).add(self.message("info", ""))

    def rewind_to(self, tail):
        messages = list(self.history.values())
        if tail >= len(messages):
            return self
        return self.write({"$rewindTo": messages[tail]["id"]}).set_history(messages[:tail])
