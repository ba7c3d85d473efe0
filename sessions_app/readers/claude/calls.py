"""Claude Code's tools, and what their results mean."""

import re
from typing import Any

from msgspec import Struct

from sessions_app.readers.claude.records import Block, Record
from sessions_app.readers.fields import blocks_of, joined, keep_last, object_of, parse
from sessions_app.transcript import tools
from sessions_app.transcript.tools import objects_of, text_of
from sessions_app.transcript.values import Action, Entry, PlanStep, Result, Status

SHELLS = ("Bash", "PowerShell")
SPAWNERS = ("Task", "Agent")
LOOKUPS = {
    "Read": Action.READ,
    "NotebookRead": Action.READ,
    "LS": Action.SEARCH,
    "Glob": Action.SEARCH,
    "Grep": Action.SEARCH,
    "WebFetch": Action.WEB,
    "WebSearch": Action.WEB,
}
REFUSALS = ("The user doesn't want to", "[Request interrupted by user", "User rejected")
EXIT_CODE = re.compile(r"(?:Error: )?Exit code (\d{1,9})\b")
MAX_OPEN_CALLS = 200
MAX_TASKS = 200


def step(key: str, name: str, arguments: dict[str, Any]) -> Entry:
    if name in SHELLS:
        return tools.shell(key, name, text_of(arguments, "command"))
    if name in ("Edit", "MultiEdit", "Write", "NotebookEdit"):
        changes = [
            (text_of(edit, "old_string"), text_of(edit, "new_string", "content", "new_source"))
            for edit in objects_of(arguments, "edits") or [arguments]
        ]
        return tools.edit(key, name, text_of(arguments, "file_path", "notebook_path"), changes)
    if name in SPAWNERS:
        brief, agent_type = text_of(arguments, "prompt"), text_of(arguments, "subagent_type")
        subject = text_of(arguments, "description") or brief
        return tools.step(key, name, Action.SPAWN, subject, brief, agent_type=agent_type)
    if name == "TodoWrite":
        todos = objects_of(arguments, "todos")
        return tools.plan(
            key, name, [tools.plan_step(text_of(t, "content"), text_of(t, "status")) for t in todos]
        )
    if name in ("TaskCreate", "TaskUpdate"):
        return tools.other(key, name, arguments, Action.PLAN)
    if name in ("ExitPlanMode", "exit_plan_mode"):
        plan = text_of(arguments, "plan")
        return tools.step(key, name, Action.PROPOSE, plan.strip().partition("\n")[0].lstrip("# "), plan)
    if name == "AskUserQuestion":
        questions = objects_of(arguments, "questions") or [arguments]
        subject = " ".join(text_of(question, "question") for question in questions)
        return tools.step(key, name, Action.ASK, subject, "\n\n".join(map(_question, questions)))
    return tools.other(key, name, arguments, LOOKUPS.get(name, Action.OTHER))


def _question(question: dict[str, Any]) -> str:
    options = (f"- {text_of(option, 'label')}" for option in objects_of(question, "options"))
    return "\n".join([text_of(question, "question"), *options])


class OpenCall(Struct, array_like=True):
    name: str
    task: str = ""
    subject: str = ""
    status: str = ""


class Calls(Struct):
    """The calls whose results mean more than their text, and the task list that some of them edit."""

    open: dict[str, OpenCall] = {}
    tasks: dict[str, PlanStep] = {}

    def begin(self, key: str, name: str, arguments: dict[str, Any]) -> Entry:
        if name in ("TaskCreate", "TaskUpdate"):
            task = str(arguments.get("taskId", ""))
            self.open[key] = OpenCall(name, task, text_of(arguments, "subject"), text_of(arguments, "status"))
        elif name in SPAWNERS or (name in SHELLS and not arguments.get("run_in_background")):
            self.open[key] = OpenCall(name)
        keep_last(self.open, MAX_OPEN_CALLS)
        return step(key, name, arguments)

    def finish(self, block: Block, record: Record, location: str) -> Result:
        output = joined(block.content)
        result = Result(block.tool_use_id or "", Status.OK, output)
        if isinstance(block.content, list):
            images = sum(each.get("type") == "image" for each in blocks_of(block.content))
            result.images = (location, images) if images else None
        call = self.open.pop(result.key, None)
        if block.is_error:
            result.status = Status.REFUSED if output.startswith(REFUSALS) else Status.FAILED
            result.output = output.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
            if code := EXIT_CODE.match(output):
                result.exit_code = int(code[1])
        elif call and call.name in SHELLS:
            result.exit_code = 0
        elif call and call.name in SPAWNERS:
            result.child = text_of(parse(bytes(record.tool_use_result)), "agentId") or None
        elif call:
            created = object_of(parse(bytes(record.tool_use_result)), "task").get("id")
            self._edit_task(call.task or str(created or len(self.tasks) + 1), call)
            result.plan = list(self.tasks.values())
            result.text = tools.plan_line(result.plan)
        return result

    def _edit_task(self, task: str, call: OpenCall) -> None:
        old = self.tasks.get(task)
        if call.status == "deleted":
            self.tasks.pop(task, None)
        elif old:
            self.tasks[task] = tools.plan_step(call.subject or old.text, call.status or old.status)
        elif call.subject:
            self.tasks[task] = tools.plan_step(call.subject, call.status)
            keep_last(self.tasks, MAX_TASKS)
