"""Writes wire traces of Claude Code, with replies streamed as Anthropic documents them."""

import json
from copy import deepcopy

from tests.transcripts.base import Transcript, steps

PREAMBLE = "This session is being continued from a previous conversation. "
DELTAS = {"text": ("text_delta", "text"), "tool_use": ("input_json_delta", "partial_json")}


def text(words):
    return {"type": "text", "text": words}


def events(*bodies):
    return "".join(f"event: {body.get('type', 'message')}\ndata: {json.dumps(body)}\n\n" for body in bodies)


def streamed(model, content):
    usage = {"input_tokens": 5, "cache_read_input_tokens": 95, "output_tokens": 1}
    bodies = [{"type": "message_start", "message": {"model": model, "content": [], "usage": usage}}]
    for index, block in enumerate(content):
        whole = block["text"] if block["type"] == "text" else json.dumps(block["input"])
        empty = {"text": ""} if block["type"] == "text" else {"input": {}}
        bodies += [
            {"type": "content_block_start", "index": index, "content_block": block | empty},
            {"type": "ping"},
        ]
        kind, field = DELTAS[block["type"]]
        for start in range(0, len(whole), 7):
            delta = {"type": kind, field: whole[start : start + 7]}
            bodies.append({"type": "content_block_delta", "index": index, "delta": delta})
        bodies.append({"type": "content_block_stop", "index": index})
    end = {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 10}}
    return events(*bodies, end, {"type": "message_stop"})


class Trace(Transcript):
    """A prompt or a result reaches the file only with the next request."""

    format = "cctrace"
    model = "claude-sonnet-4-5"

    def __init__(self, session_id=None, **options):
        super().__init__(session_id, **options)
        self.history = []
        self.headers = {"Authorization": "Bearer half-masked-credential"}

    @property
    def tail(self):
        return len(self.history)

    def exchange(self, url, body, response, **headers):
        started = self.tick_milliseconds() / 1000
        request = {
            "timestamp": started,
            "method": "POST",
            "url": url,
            "headers": self.headers | headers,
            "body": body,
        }
        response = response and {
            "timestamp": started + 0.02,
            "status": 200,
            "headers": {"set-cookie": "x"},
            **response,
        }
        return self.write({"id": self.new_id(), "request": request, "response": response, "duration": 20})

    def send(self, response, **fields):
        system = [
            "x-anthropic-billing-header: 1",
            "You are a coding agent.",
            f"Working directory: {self.cwd}",
        ]
        body = {
            "model": self.model,
            "metadata": {"user_id": json.dumps({"session_id": self.session_id})},
            "system": [text(each) for each in system],
            "tools": [{"name": "Bash"}],
            "messages": deepcopy(self.history),
        }
        return self.exchange("https://api.example/v1/messages?beta=true", body | fields, response)

    def user(self, *blocks):
        if not self.history or self.history[-1]["role"] != "user":
            self.history.append({"role": "user", "content": []})
        self.history[-1]["content"] += blocks
        return self

    def prompt(self, words, *blocks):
        return self.user(text("<system-reminder>Be brief.</system-reminder>"), text(words), *blocks)

    def answer(self, *content, **fields):
        self.send({"bodyRaw": streamed(self.model, content)}, **fields)
        self.history.append({"role": "assistant", "content": list(content)})
        return self

    def reply(self, words, **fields):
        return self.answer(text(words), **fields)

    def call(self, name, input):
        self.call_id = f"toolu_{self.new_id()}"
        return self.answer({"type": "tool_use", "id": self.call_id, "name": name, "input": input})

    def result(self, output="", *, failed=False):
        return self.user(
            {"type": "tool_result", "tool_use_id": self.call_id, "content": output, "is_error": failed}
        )

    def shell(self, command, output="", *, exit_code=0):
        prefix = f"Exit code {exit_code}\n" if exit_code else ""
        return self.call("Bash", {"command": command}).result(prefix + output, failed=bool(exit_code))

    def edit(self, path, old="before", new="after"):
        return self.call("Edit", {"file_path": path, "old_string": old, "new_string": new}).result("Updated.")

    def plan(self, **statuses):
        return self.call("TodoWrite", {"todos": steps(statuses, "content")}).result("Saved.")

    def api_error(self, words="API Error: 529 Overloaded"):
        return self.send({"status": 529, "body": {"type": "error", "error": {"message": words}}})

    def compact(self, summary="The story so far.", keep=0):
        self.history = [
            {"role": "user", "content": [text(PREAMBLE + summary)]},
            *self.history[self.tail - keep :],
        ]
        return self

    def rewind_to(self, tail):
        del self.history[tail:]
        return self

    def beside(self, session_id=None, **headers):
        """Another conversation, written to the same file."""
        other = Trace(session_id or self.session_id, cwd=self.cwd, start=self.now)
        other.records, other.headers = self.records, self.headers | headers
        return other

    def slim(self, number, keeper):
        """Replace an exchange's request with a stub, as `cctrace compact` does."""
        request = self.records[number]["request"]
        stub = {"_cctrace_stub": 1, "model": self.model, "historyLen": len(request["body"]["messages"])}
        stub["metadata"] = request["body"]["metadata"]
        request["body"] = stub | {"firstUserText": "", "keptPairId": self.records[keeper]["id"]}
        return self
