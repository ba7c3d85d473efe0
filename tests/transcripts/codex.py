"""Writes Codex rollouts in each generation: "unwrapped", "wrapped" and "paginated"."""

import json
import uuid
from datetime import timedelta

from tests.transcripts.base import Transcript, steps


class Codex(Transcript):
    format = "codex"
    model = "gpt-5"

    def __init__(self, session_id=None, *, generation="wrapped", meta=None, **options):
        super().__init__(session_id, **options)
        self.generation = generation
        self.total = {"input_tokens": 0, "cached_input_tokens": 0, "output_tokens": 0}
        self.tail = 0  # turns so far
        git = {"branch": "main", "repository_url": "https://git.example/shop.git"}
        header = {"id": self.session_id, "timestamp": self.tick(), "git": git}
        if generation == "unwrapped":
            self.write({**header, "instructions": None}).write({"record_type": "state"})
        else:
            self.add("session_meta", {**header, "cwd": self.cwd, "source": "cli", **(meta or {})})
        self.said(f"<environment_context>\n<cwd>{self.cwd}</cwd>\n</environment_context>")

    def new_id(self):
        return str(uuid.UUID(f"{self.tick_milliseconds():012x}7{uuid.uuid4().hex[13:]}"))

    @property
    def name(self):
        return f"2026/01/02/rollout-2026-01-02T03-04-05-{self.session_id}.jsonl"

    def add(self, type, payload):
        if self.generation == "unwrapped":
            return self.write(payload) if type == "response_item" else self
        ordinal = {"ordinal": len(self.records)} if self.generation == "paginated" else {}
        return self.write({"timestamp": self.tick(), **ordinal, "type": type, "payload": payload})

    def event(self, type, **fields):
        return self.add("event_msg", {"type": type, **fields})

    def item(self, type, **fields):
        return self.add("response_item", {"type": type, **fields})

    def said(self, text, *blocks):
        return self.item("message", role="user", content=[{"type": "input_text", "text": text}, *blocks])

    def prompt(self, text, *blocks):
        self.tail += 1
        turn = self.new_id()
        self.event("task_started", turn_id=turn).add("turn_context", {"turn_id": turn, "model": self.model})
        self.said(text, *blocks)
        if self.generation == "paginated":
            item = {"type": "UserMessage", "content": [{"type": "text", "text": text}]}
            return self.event("item_completed", item=item)
        return self.event("user_message", message=text)

    def tokens(self, output=10, input=100):
        last = {"input_tokens": input, "cached_input_tokens": input * 95 // 100, "output_tokens": output}
        self.total = {name: self.total[name] + last[name] for name in last}
        return self.event("token_count", info={"total_token_usage": self.total, "last_token_usage": last})

    def reply(self, text):
        content = [{"type": "output_text", "text": text}]
        self.event("agent_message", message=text)
        self.item("message", role="assistant", content=content, phase="final_answer")
        return self.tokens().event("task_complete", last_agent_message=text)

    def call(self, name, arguments):
        self.call_id = f"call_{uuid.uuid4().hex}"
        if isinstance(arguments, str):
            return self.item("custom_tool_call", name=name, input=arguments, call_id=self.call_id).tokens()
        return self.item(
            "function_call", name=name, arguments=json.dumps(arguments), call_id=self.call_id
        ).tokens()

    def result(self, output="", call_id=None):
        return self.item("function_call_output", call_id=call_id or self.call_id, output=output)

    def shell(self, command, output="", *, exit_code=0):
        if self.generation == "unwrapped":
            self.call("shell", {"command": ["bash", "-lc", command]})
            return self.result(json.dumps({"output": output, "metadata": {"exit_code": exit_code}}))
        if self.generation == "wrapped":
            self.call("exec_command", {"cmd": command})
            return self.result(f"Chunk ID: 1\nProcess exited with code {exit_code}\nOutput:\n{output}")
        self.call(
            "exec", f"const r = await tools.exec_command({{cmd:{json.dumps(command)}}}); text(r.output)"
        )
        ran = {
            "type": "CommandExecution",
            "id": "exec-1",
            "exit_code": exit_code,
            "aggregated_output": output,
        }
        self.event("item_completed", item=ran)
        return self.result([{"type": "input_text", "text": f"Script completed\nOutput:\n{output}"}])

    def edit(self, path, old="before", new="after"):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
        return self.call("apply_patch", patch).result("Success.")

    def plan(self, **statuses):
        return self.call("update_plan", {"plan": steps(statuses, "step")}).result("Plan updated")

    def api_error(self, text="API Error: 529 Overloaded"):
        return self.event("error", message=text).event("task_complete", error={"message": text})

    def compact(self, summary="The story so far."):
        copy = [{"type": "message", "role": "user", "content": [{"type": "input_text", "text": "a copy"}]}]
        return self.add("compacted", {"message": summary, "replacement_history": copy}).event(
            "context_compacted"
        )

    def rewind_to(self, tail):
        turns, self.tail = self.tail - tail, tail
        return self.event("thread_rolled_back", num_turns=turns)

    def fork(self, **meta):
        """Its own header, then this whole file, restamped."""
        meta = {"forked_from_id": self.session_id, **meta}
        fork = Codex(
            cwd=self.cwd, start=self.now + timedelta(seconds=30), generation=self.generation, meta=meta
        )
        del fork.records[1:]
        for record in self.records:
            fork.add(record["type"], record["payload"])
        fork.total = self.total
        return fork

    def subagent(self, depth=1):
        spawn = {"parent_thread_id": self.session_id, "depth": depth, "agent_nickname": "Scout"}
        return self.fork(source={"subagent": {"thread_spawn": spawn}})
