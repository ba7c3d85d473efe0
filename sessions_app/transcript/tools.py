"""Builds tool steps. A reader maps its agent's tools onto these, so all agents' steps read alike."""

import difflib
from collections.abc import Iterable
from typing import Any

import msgspec

from sessions_app.transcript.text import one_line
from sessions_app.transcript.values import Action, Detail, Entry, Kind, PlanStep, Progress, Status, Tool

# difflib is quadratic. Past this many lines a change is shown as all removed, then all added.
MAX_LINES_TO_ALIGN = 400


def step(key: str, name: str, action: Action, subject: str, body: str = "", **fields: Any) -> Entry:
    """A running step. `subject` is its one line, shown after the tool's name."""
    tool = Tool(name, action, Status.RUNNING, **fields)
    return Entry(key, Kind.TOOL, one_line(subject), body=body, detail=Detail(tool))


def shell(key: str, name: str, command: str) -> Entry:
    return step(key, name, Action.SHELL, command, command)


def edit(key: str, name: str, path: str, changes: Iterable[tuple[str, str]]) -> Entry:
    """Each change is the old text and the new. A file written whole has no old text."""
    hunks = "\n".join(_hunk(old, new) for old, new in changes)
    return step(key, name, Action.EDIT, path, hunks, paths=[path] if path else [])


def plan(key: str, name: str, steps: list[PlanStep]) -> Entry:
    return step(key, name, Action.PLAN, plan_line(steps), plan=steps)


def plan_step(text: str, status: str) -> PlanStep:
    return PlanStep(one_line(text), Progress(status) if status in list(Progress) else Progress.PENDING)


def plan_line(steps: list[PlanStep]) -> str:
    done = sum(each.status == Progress.COMPLETED for each in steps)
    current = [each.text for each in steps if each.status == Progress.IN_PROGRESS]
    return " · ".join([f"{done} of {len(steps)} done", *current[:1]])


def other(key: str, name: str, arguments: dict[str, Any], action: Action = Action.OTHER) -> Entry:
    """Any other tool, named by its first argument that is text."""
    subject = next((value for value in arguments.values() if isinstance(value, str)), "")
    only_subject = list(arguments.values()) in ([], [subject]) and one_line(subject) == subject
    body = "" if only_subject else msgspec.json.format(msgspec.json.encode(arguments)).decode()
    return step(key, name, action, subject, body)


def text_of(arguments: dict[str, Any], *names: str) -> str:
    """The first of these arguments that is text. A model can put anything in a tool call."""
    for name in names:
        if isinstance(value := arguments.get(name), str):
            return value
    return ""


def objects_of(arguments: dict[str, Any], name: str) -> list[dict[str, Any]]:
    values = arguments.get(name)
    return [value for value in values if isinstance(value, dict)] if isinstance(values, list) else []


def _hunk(old: str, new: str) -> str:
    before, after = (text.removesuffix("\n").split("\n") if text else [] for text in (old, new))
    if before and after and len(before) + len(after) <= MAX_LINES_TO_ALIGN:
        opcodes = difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    else:
        opcodes = [("replace", 0, len(before), 0, len(after))]
    lines = ["@@"]
    for tag, old_start, old_end, new_start, new_end in opcodes:
        lines += [(" " if tag == "equal" else "-") + line for line in before[old_start:old_end]]
        if tag != "equal":
            lines += ["+" + line for line in after[new_start:new_end]]
    return "\n".join(lines)
