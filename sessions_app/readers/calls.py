"""Tool calls as steps. Agents borrow one another's tool names, so one table serves them all."""

import re
import shlex
from collections.abc import Callable

from sessions_app.readers.fields import Record, objects_of, text_of
from sessions_app.transcript import tools
from sessions_app.transcript.values import Action, Entry, Status

PATH = ("file_path", "filePath", "path", "absolute_path")
OLD = ("old_string", "oldString", "oldText", "old_str")
NEW = ("new_string", "newString", "newText", "new_str", "content", "file_text", "insert_text")
PATCH_START = "*** Begin Patch"
PATCH_FILE = re.compile(r"\*\*\* (Add File|Update File|Delete File|Move to): (.+)")
PATCH_COMMANDS = ("apply_patch", "applypatch")


def call(key: str, name: str, arguments: Record) -> Entry:
    if build := BUILDERS.get(name):
        return build(key, name, arguments)
    action = LOOKUPS.get(name, Action.OTHER)
    subject = text_of(arguments, "pattern", "query", "url", *PATH) if name in LOOKUPS else ""
    if subject:
        return tools.step(key, name, action, subject)
    return tools.other(key, name, arguments, action)


def outcome(exit_code: int | None, failed: bool = False) -> Status:
    return Status.FAILED if failed or exit_code else Status.OK


def command_line(command: object) -> str:
    """A command given as words, without the shell that was started only to run it."""
    if isinstance(command, str):
        return command
    words = [word for word in command if isinstance(word, str)] if isinstance(command, list) else []
    if len(words) >= 3 and words[-2] in ("-c", "-lc", "-Command"):
        return words[-1]
    return " ".join(words) if words[:1] and words[0] in PATCH_COMMANDS else shlex.join(words)


def patch(key: str, name: str, text: str) -> Entry:
    """An `apply_patch` envelope, turned into a unified diff."""
    paths: list[str] = []
    lines: list[str] = []
    for line in text.partition(PATCH_START)[2].partition("\n*** End Patch")[0].split("\n")[1:]:
        if not (header := PATCH_FILE.match(line)):
            lines += [] if line == "*** End of File" else [line]
            continue
        change, path = header[1], header[2].strip()
        paths.append(path)
        if change == "Move to":
            lines[-1:] = [f"+++ {path}"]
        elif change == "Add File":
            lines += ["--- /dev/null", f"+++ {path}", "@@"]
        else:
            lines += [f"--- {path}", "+++ /dev/null" if change == "Delete File" else f"+++ {path}"]
    paths = list(dict.fromkeys(paths))
    return tools.step(key, name, Action.EDIT, ", ".join(paths), "\n".join(lines) or text, paths=paths)


def _patch(key: str, name: str, arguments: Record) -> Entry:
    return patch(key, name, text_of(arguments, "input", "patchText", "patch"))


def _shell(key: str, name: str, arguments: Record) -> Entry:
    command = command_line(arguments.get("command") or arguments.get("cmd"))
    if command.startswith(PATCH_COMMANDS) and PATCH_START in command:
        return patch(key, "apply_patch", command)
    return tools.shell(key, name, command)


def _edit(key: str, name: str, arguments: Record) -> Entry:
    path = text_of(arguments, *PATH)
    if arguments.get("command") == "view":
        return tools.step(key, name, Action.READ, path)
    changes = objects_of(arguments, "edits") or [arguments]
    return tools.edit(key, name, path, [(text_of(each, *OLD), text_of(each, *NEW)) for each in changes])


def _plan(key: str, name: str, arguments: Record) -> Entry:
    if not isinstance(arguments.get("plan", arguments.get("todos")), list):
        return tools.other(key, name, arguments)
    steps = [
        tools.plan_step(text_of(item, "step", "content", "description"), text_of(item, "status"))
        for item in objects_of(arguments, "plan") or objects_of(arguments, "todos")
        if item.get("status") != "cancelled"
    ]
    return tools.plan(key, name, steps)


def _checklist(key: str, name: str, arguments: Record) -> Entry:
    items = re.findall(r"^[ \t]*[-*] \[([ xX])\] (.+)", text_of(arguments, "todos"), re.MULTILINE)
    steps = [tools.plan_step(text, "pending" if box == " " else "completed") for box, text in items]
    return tools.plan(key, name, steps)


def _ask(key: str, name: str, arguments: Record) -> Entry:
    lines = []
    for question in objects_of(arguments, "questions") or [arguments]:
        choices = question.get("options") or question.get("choices")
        labels = [
            text_of(choice, "label") if isinstance(choice, dict) else str(choice)
            for choice in (choices if isinstance(choices, list) else [])
        ]
        lines += [text_of(question, "question", "message"), *(f"- {label}" for label in labels)]
    return tools.step(key, name, Action.ASK, lines[0], "\n".join(lines))


def _propose(key: str, name: str, arguments: Record) -> Entry:
    plan = text_of(arguments, "plan", "summary", "plan_path", "plan_filename")
    return tools.step(key, name, Action.PROPOSE, plan, plan)


def spawn(key: str, name: str, arguments: Record) -> Entry:
    brief = text_of(arguments, "prompt", "message", "task", "objective", "request", "question", "query")
    subject = text_of(arguments, "description", "task_name") or brief
    agent_type = text_of(arguments, "subagent_type", "agent_type", "agent_name", "agent")
    return tools.step(key, name, Action.SPAWN, subject, brief, agent_type=agent_type)


BUILDERS: dict[str, Callable[[str, str, Record], Entry]] = {
    name: build
    for build, names in {
        _shell: "bash shell shell_command exec_command local_shell run_shell_command powershell",
        _edit: "edit multiedit write create replace write_file str_replace str_replace_editor",
        _patch: "apply_patch patch",
        _plan: "update_plan write_todos todowrite",
        _checklist: "update_todo",
        _ask: "ask_user question request_user_input",
        _propose: "exit_plan_mode plan_exit",
        spawn: "task subagent spawn_agent invoke_agent delegate_to_agent",
    }.items()
    for name in names.split()
}
LOOKUPS = {
    name: action
    for action, names in {
        Action.READ: "read view read_file read_many_files view_image",
        Action.SEARCH: "grep rg glob find ls list list_dir list_directory grep_search search_file_content",
        Action.WEB: "web_search websearch google_web_search web_fetch webfetch",
    }.items()
    for name in names.split()
}
