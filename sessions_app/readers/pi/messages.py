"""One Pi entry as steps."""

import re

from sessions_app.readers import calls
from sessions_app.readers.entries import compacted, shell_escape, with_images, written
from sessions_app.readers.fields import (
    Record,
    arguments_of,
    blocks_of,
    count_of,
    joined,
    number_of,
    object_of,
    text_of,
)
from sessions_app.transcript.values import (
    Compaction,
    Entry,
    Kind,
    Request,
    Result,
    Status,
    Step,
)

EXIT_CODE = re.compile(r"Command exited with code (-?\d{1,9})\s*$")
SKILL = re.compile(r'<skill name="([^"]+)"')


def steps_of(key: str, role: str, message: Record, location: str) -> list[Step] | None:
    """For all but replies and results. None for a type never seen before."""
    text = joined(message.get("content")) or text_of(message, "summary", "command")
    match role:
        case "user":
            images = _count_images(message.get("content"))
            prompt = Entry(key, Kind.PROMPT, text, mark=key, detail=with_images(location, images))
            if skill := SKILL.match(text):
                prompt.kind = Kind.COMMAND
                prompt.text = f"/skill:{skill[1]} {text.rpartition('</skill>')[2].strip()}".strip()
            return [prompt] if text.strip() or images else []
        case "bashExecution":
            return [*shell_escape(key, text, text_of(message, "output"))]
        case "compaction":
            return [
                *compacted(key, Compaction(tokens_before=number_of(message, "tokensBefore")), text, mark=key)
            ]
        case "branch_summary" | "custom_message" | "custom" | "hookMessage":
            return (
                [Entry(key, Kind.NOTICE, text)]
                if text.strip() and message.get("display") is not False
                else []
            )
    return None


def reply(key: str, message: Record) -> tuple[list[Step], dict[str, str]]:
    """Its steps, and the key of each call by the call's id, which some providers use again and again."""
    blocks, parts, keys = blocks_of(message.get("content")), [], {}
    for number, block in enumerate(blocks):
        part_key = f"{key}/{number}"
        if block.get("type") == "toolCall":
            keys[text_of(block, "id")] = part_key
            parts.append(calls.call(part_key, text_of(block, "name"), arguments_of(block, "arguments")))
        else:
            parts.append(Entry(part_key, Kind.REPLY, text_of(block, "text")))
    stop = message.get("stopReason")
    request = Request(key, text_of(message, "model"), failed=stop == "error")
    if usage := object_of(message, "usage"):
        request.cache_read_tokens = read = count_of(usage, "cacheRead")
        request.cache_write_tokens = wrote = count_of(usage, "cacheWrite")
        request.input_tokens = count_of(usage, "input") + read + wrote
        request.output_tokens = count_of(usage, "output")
    thinking = "\n\n".join(filter(None, (text_of(block, "thinking") for block in blocks)))
    ends_turn = stop in ("stop", "length") if stop else None
    entries = written(
        parts, request=key, model=request.model, at=None, thinking=thinking, ends_turn=ends_turn
    )
    steps: list[Step] = [request, *entries] if entries or request.input_tokens or request.failed else []
    if stop == "aborted":
        steps += [Result(call, Status.REFUSED) for call in keys.values()]
        steps.append(Entry(f"{key}/end", Kind.INTERRUPT, "Interrupted"))
    elif stop == "error":
        steps += [Result(call, Status.FAILED) for call in keys.values()]
        steps.append(
            Entry(f"{key}/end", Kind.ERROR, text_of(message, "errorMessage") or "Error", request=key)
        )
    return steps, keys


def result(key: str, message: Record, location: str) -> Result:
    output, failed = joined(message.get("content")), message.get("isError") is True
    outcome = Result(key, calls.outcome(None, failed), output)
    if message.get("toolName") == "bash" and not failed:
        outcome.exit_code = 0
    elif failed and (match := EXIT_CODE.search(output[-60:])):
        outcome.exit_code = int(match[1])
    elif failed and output.rstrip().endswith(("Command aborted", "Operation aborted")):
        outcome.status = Status.REFUSED
    if images := _count_images(message.get("content")):
        outcome.images = (location, images)
    return outcome


def _count_images(content: object) -> int:
    return sum(block.get("type") == "image" for block in blocks_of(content))
