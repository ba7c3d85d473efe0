"""Codex's tool calls and their results, which come in several shapes and sometimes twice."""

import re

from msgspec import Struct

from sessions_app.readers import calls
from sessions_app.readers.fields import (
    Record,
    arguments_of,
    blocks_of,
    joined,
    keep_last,
    number_of,
    object_of,
    parse,
    text_of,
)
from sessions_app.transcript import tools
from sessions_app.transcript.values import Action, Entry, Result, Status

CALLS = {"function_call", "custom_tool_call", "local_shell_call", "web_search_call", "tool_search_call"}
OUTPUTS = {"function_call_output", "custom_tool_call_output", "local_shell_call_output", "tool_search_output"}

SCRIPT_COMMAND = re.compile(r'\bcmd"?\s*:\s*("(?:[^"\\]|\\.)*+")')
SCRIPT_PATCH = re.compile(r'"\*\*\* Begin Patch(?:[^"\\]|\\.)*+"')
PREAMBLE = ("Command: ", "Chunk ID: ", "Wall time", "Exit code: ", "Script ", "Process ")
EXIT_CODE = re.compile(r"^(?:Exit code: |Process exited with code )(-?\d{1,9})$", re.MULTILINE)
PROCESS = re.compile(r"^Process running with session ID (\d{1,9})$", re.MULTILINE)
REFUSED = re.compile(r"(?:exec command |patch )?(?:rejected|aborted) by user")
FAILED = re.compile(
    r"Script failed|apply_patch verification failed|failed (?:to|in) |\w+ failed[ :]|unsupported call"
)
MAX_OPEN_CALLS = 100


class Call(Struct, array_like=True):
    action: Action
    is_script: bool = False
    polls: int | None = None  # the process that it writes to or waits for
    settled: bool = False  # an event has given its result, more exactly than its output will


class Toolbox(Struct, omit_defaults=True):
    open: dict[str, Call] = {}
    running: dict[int, str] = {}  # the call that started each process that outlived it

    def start(self, key: str, item: Record) -> Entry:
        entry = step(key, item)
        assert entry.tool
        call = self.open[key] = Call(entry.tool.action, is_script=item.get("name") == "exec")
        if item.get("name") == "write_stdin":
            call.polls = number_of(arguments_of(item, "arguments"), "session_id")
        keep_last(self.open, MAX_OPEN_CALLS)
        return entry

    def finish(self, item: Record, location: str) -> list[Result]:
        key = text_of(item, "call_id")
        call = self.open.pop(key, None) or Call(Action.OTHER)
        result, process = read_output(key, item.get("output"), location)
        if call.settled and result.status != Status.FAILED:
            return []
        if call.action == Action.SPAWN:
            result.child = text_of(parse(result.output or ""), "agent_id") or None
        if process is not None and call.action == Action.SHELL:
            self.running[process] = key
            keep_last(self.running, MAX_OPEN_CALLS)
            result.status = None
        if call.polls in self.running and result.exit_code is not None:
            ended = Result(self.running.pop(call.polls), result.status, result.output or None)
            ended.exit_code = result.exit_code
            return [result, ended]
        return [result]

    def settle(self, event: Record) -> list[Result]:
        """A command has ended. One that a script ran has an id of its own, so it goes to the open script."""
        key = text_of(event, "call_id", "id")
        if key not in self.open and key not in self.running.values():
            key = next((key for key, call in self.open.items() if call.is_script and not call.settled), "")
        if not key:
            return []
        self.running = {process: call for process, call in self.running.items() if call != key}
        exit_code = number_of(event, "exit_code")
        status = calls.outcome(exit_code, event.get("status") == "failed")
        if call := self.open.get(key):
            # A script may run more commands, and its first failure is the one to keep.
            call.settled = not call.is_script or status == Status.FAILED
        if event.get("status") == "declined":
            status = Status.REFUSED
        output = text_of(event, "aggregated_output") or text_of(event, "stdout") + text_of(event, "stderr")
        return [Result(key, status, output, exit_code=exit_code)]

    def end_turn(self, aborted: bool) -> list[Result]:
        """A process left running, such as a server, is no longer a step that the turn waits for."""
        results = [Result(key, Status.REFUSED if aborted else Status.OK) for key in self.running.values()]
        if aborted:
            results += [Result(key, Status.REFUSED) for key, call in self.open.items() if not call.settled]
        return results


def step(key: str, item: Record) -> Entry:
    name = text_of(item, "name") or text_of(item, "type").removesuffix("_call")
    if name == "exec":
        return _script(key, text_of(item, "input"))
    entry = calls.call(key, name, arguments_of(item, "arguments", "input", "action"))
    if entry.tool and item.get("type") == "web_search_call":  # run by the provider, so no output follows
        entry.tool.status = Status.OK
    return entry


def _script(key: str, source: str) -> Entry:
    """JavaScript that calls the real tools, shown as the commands or the patch in it."""
    if (patch := SCRIPT_PATCH.search(source)) and (text := _literal(patch[0])):
        return calls.patch(key, "exec", text)
    if commands := "\n".join(filter(None, map(_literal, SCRIPT_COMMAND.findall(source)))):
        return tools.shell(key, "exec", commands)
    return tools.step(key, "exec", Action.OTHER, source, source)


def _literal(quoted: str) -> str:
    return text_of(parse(f'{{"text":{quoted}}}'), "text")


def read_output(key: str, output: object, location: str) -> tuple[Result, int | None]:
    """The result, and the id of the process if that is still running."""
    text = text_of(output, "content") if isinstance(output, dict) else joined(output)
    failed, exit_code, process = bool(FAILED.match(text)), None, None
    if text.startswith("{") and "metadata" in (wrapped := parse(text)):
        text, exit_code = text_of(wrapped, "output"), number_of(object_of(wrapped, "metadata"), "exit_code")
    elif text.startswith(PREAMBLE) and "\nOutput:" in text:
        preamble, _, text = text.partition("\nOutput:")
        text = text.lstrip("\n")
        exit_code = int(match[1]) if (match := EXIT_CODE.search(preamble)) else None
        process = int(match[1]) if (match := PROCESS.search(preamble)) else None
    refused = not exit_code and REFUSED.search(text, 0, 60) and (failed or REFUSED.match(text))
    result = Result(key, Status.REFUSED if refused else calls.outcome(exit_code, failed), text)
    result.exit_code = exit_code
    if images := count_images(output):
        result.images = (location, images)
    return result, process


def count_images(content: object) -> int:
    return sum(text_of(block, "image_url").startswith("data:") for block in blocks_of(content))
