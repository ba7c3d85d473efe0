"""Writes a story as its agent would have, so that the demo goes through the real readers."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from catchup.hub.demo.stories import Step, Story

PACE = timedelta(seconds=23)

Record = dict[str, Any]


class Transcript:
    def __init__(self, story: Story) -> None:
        self.story = story
        self.id = str(uuid4())
        self.records: list[tuple[str, Record]] = []  # each with the name of its file

    def write(self, step: Step) -> None:
        raise NotImplementedError

    def files(self, end: datetime) -> dict[str, bytes]:
        """The content of each file, timed so that the last record is at `end`."""
        for step in self.story.steps:
            self.write(step)
        files: dict[str, bytes] = {}
        for left, (name, record) in enumerate(self.records, start=1 - len(self.records)):
            line = json.dumps({"timestamp": (end + left * PACE).isoformat(), **record})
            files[name] = files.get(name, b"") + line.encode() + b"\n"
        return files

    def plan(self, step: Step) -> Iterator[tuple[str, str]]:
        for number, text in enumerate(step.plan):
            yield (
                text,
                "completed" if number < step.done else "pending" if number > step.done else "in_progress",
            )


class Claude(Transcript):
    def __init__(self, story: Story) -> None:
        super().__init__(story)
        self.agent_id = ""
        self.tail: str | None = None
        self.before_prompt: str | None = None
        self.records.append((self.name, {"type": "ai-title", "aiTitle": story.title, "sessionId": self.id}))

    @property
    def name(self) -> str:
        return f"{self.id}/subagents/agent-{self.agent_id}.jsonl" if self.agent_id else f"{self.id}.jsonl"

    def write(self, step: Step) -> None:
        if step.prompt:
            self.tail = self.before_prompt = self.before_prompt if step.rewind else self.tail
            self.user(step.prompt)
        elif text := step.say or step.reply:
            self.assistant({"type": "text", "text": text}, "end_turn" if step.reply else "tool_use")
        elif step.run:
            prefix = f"Exit code {step.exit}\n" if step.exit else ""
            call = self.call("Bash", command=step.run)
            if step.output is not None:
                self.result(call, prefix + step.output, failed=bool(step.exit))
        elif step.read:
            self.result(self.call("Read", file_path=f"{self.story.cwd}/{step.read}"), step.output or "")
        elif step.edit:
            path = f"{self.story.cwd}/{step.edit}"
            self.result(
                self.call("Edit", file_path=path, old_string=step.old, new_string=step.new), "Updated."
            )
        elif step.plan:
            todos = [{"content": text, "status": status} for text, status in self.plan(step)]
            self.result(self.call("TodoWrite", todos=todos), "Saved.")
        elif step.ask:
            options = [{"label": label} for label in step.options]
            self.call("AskUserQuestion", questions=[{"question": step.ask, "options": options}])
        elif step.propose:
            self.call("ExitPlanMode", plan=step.propose)
        elif step.spawn:
            self.spawn(step)
        elif step.compact:
            sizes = {"trigger": "auto", "preTokens": 163_400, "postTokens": 11_200}
            links = {"parentUuid": None, "logicalParentUuid": self.tail}
            self.add("system", subtype="compact_boundary", compactMetadata=sizes, **links)
            self.user(step.compact, isCompactSummary=True)
        else:
            content = [{"type": "text", "text": step.error}]
            message = {"id": uuid4().hex, "model": "<synthetic>", "content": content}
            self.add("assistant", message=message, isApiErrorMessage=True)

    def spawn(self, step: Step) -> None:
        call = self.call(
            "Agent", description=step.spawn, prompt=step.steps[0].prompt, subagent_type="Explore"
        )
        agent_id, position = uuid4().hex[:8], (self.tail, self.before_prompt)
        self.agent_id, self.tail = agent_id, None
        for inner in step.steps:
            self.write(inner)
        self.agent_id, (self.tail, self.before_prompt) = "", position
        self.result(call, step.steps[-1].reply, toolUseResult={"agentId": agent_id, "status": "completed"})

    def call(self, name: str, **arguments: Any) -> str:
        call = f"toolu_{uuid4().hex}"
        self.assistant({"type": "tool_use", "id": call, "name": name, "input": arguments}, "tool_use")
        return call

    def result(self, call: str, output: str, failed: bool = False, **fields: Any) -> None:
        block = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        self.user([block], **fields)

    def user(self, content: str | list[Record], **fields: Any) -> None:
        self.add("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, block: Record, stop: str) -> None:
        usage = {
            "input_tokens": 420,
            "cache_read_input_tokens": 14_000 + 900 * len(self.records),
            "output_tokens": len(str(block)),
        }
        model = "claude-haiku-4-5" if self.agent_id else "claude-sonnet-4-5"
        message = {"id": f"msg_{uuid4().hex}", "model": model, "content": [block], "stop_reason": stop}
        self.add("assistant", message={**message, "usage": usage})

    def add(self, kind: str, **fields: Any) -> None:
        record = {"type": kind, "parentUuid": self.tail, "sessionId": self.id, **fields}
        self.tail = str(uuid4())
        record |= {"uuid": self.tail, "cwd": self.story.cwd, "gitBranch": self.story.branch}
        if self.agent_id:
            record |= {"isSidechain": True, "agentId": self.agent_id}
        self.records.append((self.name, record))


class Codex(Transcript):
    """Codex keeps no title in its transcript, so its stories open with a short prompt."""

    def __init__(self, story: Story) -> None:
        super().__init__(story)
        self.add("session_meta", id=self.id, cwd=story.cwd, source="cli", git={"branch": story.branch})

    def write(self, step: Step) -> None:
        if step.prompt:
            self.add("event_msg", type="task_started")
            self.add("turn_context", model="gpt-5-codex", cwd=self.story.cwd)
            self.add("event_msg", type="user_message", message=step.prompt)
        elif text := step.say or step.reply:
            content = [{"type": "output_text", "text": text}]
            self.add("response_item", type="message", role="assistant", content=content)
            if step.reply:
                self.add("event_msg", type="task_complete", last_agent_message=text)
        elif step.plan:
            plan = [{"step": text, "status": status} for text, status in self.plan(step)]
            self.call("update_plan", {"plan": plan}, "Plan updated", 0)
        elif step.edit:
            lines = [f"-{line}" for line in step.old.splitlines()] + [
                f"+{line}" for line in step.new.splitlines()
            ]
            patch = "\n".join(
                ["*** Begin Patch", f"*** Update File: {step.edit}", "@@", *lines, "*** End Patch"]
            )
            self.call("apply_patch", {"input": patch}, "Success.", 0)
        else:
            self.call("shell", {"command": ["bash", "-lc", step.run]}, step.output, step.exit)

    def call(self, name: str, arguments: Record, output: str | None, exit_code: int) -> None:
        call = f"call_{uuid4().hex}"
        self.add(
            "response_item", type="function_call", name=name, arguments=json.dumps(arguments), call_id=call
        )
        if output is not None:
            result = json.dumps({"output": output, "metadata": {"exit_code": exit_code}})
            self.add("response_item", type="function_call_output", call_id=call, output=result)

    def add(self, kind: str, **payload: Any) -> None:
        self.records.append((f"rollout-{self.id}.jsonl", {"type": kind, "payload": payload}))


WRITERS = {"claude": Claude, "codex": Codex}
