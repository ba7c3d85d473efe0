"""One Gemini message as steps."""

import re

from sessions_app.readers import calls
from sessions_app.readers.entries import with_images, written
from sessions_app.readers.fields import (
    Record,
    arguments_of,
    blocks_of,
    count_of,
    digest,
    object_of,
    objects_of,
    text_of,
)
from sessions_app.transcript.text import moment
from sessions_app.transcript.values import Action, Entry, Kind, Request, Result, Status, Step

INJECTED = ("<session_context>", "This is the Gemini CLI. We are setting up", "System: Please continue.")
REFERENCED_FILES = "--- Content from referenced files ---"
EXIT_CODE = re.compile(r"^Exit Code: (-?\d{1,9})$", re.MULTILINE)
STATUSES = {"success": Status.OK, "error": Status.FAILED, "cancelled": Status.REFUSED}


def text_in(message: Record) -> str:
    """`displayContent` is what was typed, where `content` has files pasted in."""
    content = message.get("displayContent") or message.get("content")
    text = "".join(text_of(part, "text") for part in blocks_of(content) if not part.get("thought"))
    if message.get("type") != "user":
        return text
    return "" if text.startswith(INJECTED) else text.partition(REFERENCED_FILES)[0].strip()


def steps_of(message: Record, location: str) -> list[Step] | None:
    """None for a type never seen before."""
    key, text, at = text_of(message, "id"), text_in(message), moment(message.get("timestamp"))
    match message.get("type"):
        case "gemini":
            return _reply(key, text, message, location)
        case "user":
            parts = blocks_of(message.get("content"))
            images = _count_images(parts)
            if any("functionResponse" in part for part in parts) or not (text or images):
                return []
            mark = digest(key, text_of(message, "timestamp"), text)
            return [Entry(key, Kind.PROMPT, text, at, mark=mark, detail=with_images(location, images))]
        case "info" if text.startswith("Request cancelled"):
            return [Entry(key, Kind.INTERRUPT, text, at)]
        case "error" if "API Error" in text[:40]:
            return [Request(key, failed=True), Entry(key, Kind.ERROR, text, at, request=key)]
        case "info" | "warning" | "error":
            return [Entry(key, Kind.NOTICE, text, at)] if text.strip() else []
    return None


def _reply(key: str, text: str, message: Record, location: str) -> list[Step]:
    parts, results = [Entry(key, Kind.REPLY, text)], []
    for number, call in enumerate(objects_of(message, "toolCalls")):
        build = calls.spawn if _ran_subagent(call) else calls.call
        parts.append(step := build(f"{key}/{number}", text_of(call, "name"), arguments_of(call, "args")))
        if status := STATUSES.get(text_of(call, "status")):
            results.append(_result(step, status, call, location))
    thinking = "\n\n".join(
        f"**{text_of(thought, 'subject')}** {text_of(thought, 'description')}"
        for thought in objects_of(message, "thoughts")
    )
    model, request = text_of(message, "model"), Request(key, text_of(message, "model"))
    if tokens := object_of(message, "tokens"):
        request.input_tokens = count_of(tokens, "input") + count_of(tokens, "tool")
        request.output_tokens = count_of(tokens, "output") + count_of(tokens, "thoughts")
        request.cache_read_tokens = count_of(tokens, "cached")
    entries = written(parts, request=key, model=model, at=moment(message.get("timestamp")), thinking=thinking)
    return [request, *entries, *results]


def _ran_subagent(call: Record) -> bool:
    """Each subagent is a tool under its own name."""
    return bool(call.get("agentId") or object_of(call, "resultDisplay").get("isSubagentProgress"))


def _result(step: Entry, status: Status, call: Record, location: str) -> Result:
    assert step.tool
    parts = blocks_of(call.get("result"))
    responses = (object_of(part, "functionResponse", "response") for part in parts)
    output = "\n".join(filter(None, (text_of(each, "output", "error") for each in responses)))
    result = Result(step.key, status, output or text_of(call, "resultDisplay"), moment(call.get("timestamp")))
    if step.tool.action == Action.SHELL and status != Status.REFUSED:
        # Newer releases print the code only when it is not zero.
        codes = EXIT_CODE.findall(output[-500:])
        result.exit_code = int(codes[-1]) if codes else 0 if status == Status.OK else None
        result.status = calls.outcome(result.exit_code, status == Status.FAILED)
    if step.tool.action == Action.SPAWN:
        result.child = text_of(call, "agentId") or None
        step.tool.agent_type = step.tool.agent_type or text_of(object_of(call, "resultDisplay"), "agentName")
    if images := _count_images(parts):
        result.images = (location, images)
    return result


def _count_images(parts: list[Record]) -> int:
    return sum(text_of(object_of(part, "inlineData"), "mimeType").startswith("image/") for part in parts)
