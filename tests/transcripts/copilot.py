"""Writes Copilot CLI event logs."""

from tests.transcripts.base import Transcript


class Copilot(Transcript):
    format = "copilot"
    model = "gpt-5-mini"

    def __init__(self, session_id=None, **options):
        super().__init__(session_id, **options)
        self.agent_id = None
        context = {"cwd": self.cwd, "repository": "example/shop", "branch": "main"}
        self.add("session.start", sessionId=self.session_id, context=context)
        self.add("session.model_change", newModel="auto").add("system.message", content="You are an agent.")

    @property
    def name(self):
        return f"{self.session_id}/events.jsonl"

    def add(self, type, **data):
        agent = {"agentId": self.agent_id} if self.agent_id else {}
        return self.write(
            {"type": type, "data": data, "id": self.new_id(), "timestamp": self.tick(), **agent}
        )

    def prompt(self, text, **data):
        return self.add("user.message", content=text, transformedContent=f"<now>noon</now> {text}", **data)

    def reply(self, text, calls=()):
        self.add("assistant.turn_start")
        return self.add(
            "assistant.message", model=self.model, content=text, toolRequests=calls, outputTokens=10
        )

    def call(self, name, arguments):
        self.call_id = f"call_{self.new_id()}"
        self.reply("", [{"toolCallId": self.call_id, "name": name, "arguments": arguments}])
        return self.add("tool.execution_start", toolCallId=self.call_id, toolName=name, arguments=arguments)

    def result(self, output="", call_id=None):
        data = {"toolCallId": call_id or self.call_id, "success": True, "result": {"content": output}}
        return self.add("tool.execution_complete", **data)

    def shell(self, command, output="", *, exit_code=0):
        self.call("bash", {"command": command})
        return self.result(f"{output}\n<shellId: 0 completed with exit code {exit_code}>")

    def edit(self, path, old="before", new="after"):
        return self.call("edit", {"path": path, "old_str": old, "new_str": new}).result("Updated.")

    def plan(self, **statuses):
        boxes = {text: "x" if status == "completed" else " " for text, status in statuses.items()}
        todos = "\n".join(f"- [{box}] {text.replace('_', ' ')}" for text, box in boxes.items())
        return self.call("update_todo", {"todos": todos}).result()

    def api_error(self, text="API Error: 529 Overloaded"):
        return self.add("session.error", errorType="query", message=text)

    def compact(self, summary="The story so far."):
        return self.add("session.compaction_complete", success=True, summaryContent=summary, trigger="manual")

    def shutdown(self, input, output):
        usage = {"inputTokens": input, "outputTokens": output, "cacheReadTokens": 0}
        return self.add("session.shutdown", modelMetrics={self.model: {"usage": usage}})
