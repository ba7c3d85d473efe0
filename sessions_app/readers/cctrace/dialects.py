"""OpenAI's two APIs, restated in the shape of Anthropic's so that one reconstruction serves all three."""

from typing import NamedTuple

from sessions_app.readers.codex.tools import CALLS, OUTPUTS, read_output
from sessions_app.readers.fields import (
    Record,
    arguments_of,
    blocks_of,
    count_of,
    joined,
    object_of,
    objects_of,
    text_of,
    texts_of,
)


class Turn(NamedTuple):
    role: str
    blocks: list[Record]


def request_of(body: Record, *, is_anthropic: bool) -> tuple[list[str], list[Turn]]:
    """The system prompt's blocks, and the history."""
    system = list(texts_of(body.get("system") or body.get("instructions")))
    if is_anthropic:
        messages = objects_of(body, "messages")
        return system, [Turn(text_of(each, "role"), blocks_of(each.get("content"))) for each in messages]
    items = objects_of(body, "messages") or objects_of(body, "input")
    if prompt := text_of(body, "input"):
        items = [{"role": "user", "content": prompt}]
    turns: list[Turn] = []
    for turn in map(_turn, items):
        if turn.role == "system" and not turns:
            system += texts_of(turn.blocks)
        elif turns and turns[-1].role == turn.role:
            turns[-1].blocks.extend(turn.blocks)
        else:
            turns.append(turn)
    return system, turns


def message_of(body: Record) -> Record:
    """A whole response as an Anthropic message."""
    if choices := objects_of(body, "choices"):
        items = [object_of(choices[0], "message") | {"role": "assistant"}]
        usage = object_of(body, "usage") or object_of(choices[0], "usage")
    elif "output" in body:
        items, usage = objects_of(body, "output"), object_of(body, "usage")
    else:
        return body
    message = {name: body.get(name) for name in ("model", "error")}
    message["content"] = [block for item in items for block in _turn(item).blocks]
    if usage:
        details = object_of(usage, "prompt_tokens_details") or object_of(usage, "input_tokens_details")
        cached = count_of(details, "cached_tokens") or count_of(usage, "cached_tokens")
        message["usage"] = {
            "input_tokens": count_of(usage, "prompt_tokens", "input_tokens") - cached,
            "cache_read_input_tokens": cached,
            "output_tokens": count_of(usage, "completion_tokens", "output_tokens"),
        }
    return message


def _turn(item: Record) -> Turn:
    kind, role = text_of(item, "type"), text_of(item, "role")
    if kind in CALLS:
        return Turn("assistant", [_call(text_of(item, "call_id", "id"), {"name": kind} | item)])
    if kind in OUTPUTS or role == "tool":
        result, _ = read_output("", item.get("output") or item.get("content"), "")
        block = {"type": "tool_result", "tool_use_id": text_of(item, "call_id", "tool_call_id")}
        outcome = {"content": result.output, "is_error": result.status != "ok", "exit_code": result.exit_code}
        return Turn("user", [block | outcome])
    if kind == "reasoning":
        return Turn("assistant", [{"type": "thinking", "thinking": joined(item.get("summary"))}])
    blocks = [
        block | {"type": "text"} if "text" in block else block for block in blocks_of(item.get("content"))
    ]
    if thinking := text_of(item, "reasoning_content", "reasoning"):
        blocks.insert(0, {"type": "thinking", "thinking": thinking})
    blocks += [
        _call(text_of(call, "id"), object_of(call, "function")) for call in objects_of(item, "tool_calls")
    ]
    return Turn(role if role in ("user", "assistant") else "system", blocks)


def _call(call_id: str, call: Record) -> Record:
    arguments = arguments_of(call, "arguments", "input", "action")
    return {"type": "tool_use", "id": call_id, "name": text_of(call, "name"), "input": arguments}
