"""Puts a streamed reply together from its server-sent events."""

from collections import defaultdict
from collections.abc import Iterator

from sessions_app.readers.cctrace.dialects import message_of
from sessions_app.readers.fields import Record, arguments_of, count_of, object_of, objects_of, parse, text_of

ANTHROPIC_DELTAS = {"text": "text", "thinking": "thinking", "partial_json": "input"}


def assemble(stream: str) -> Record:
    """As an Anthropic message. Usage may be given twice, and the later replaces the earlier."""
    events = list(_events(stream))
    if not events:
        return message_of(parse(stream))
    if any("choices" in event for event in events):
        message = message_of(_chat_completion(events))
    elif any(text_of(event, "type").startswith("response.") for event in events):
        message = message_of(_response(events))
    else:
        message = _anthropic(events)
    errors = (
        each.get("error") or each for each in events if each.get("error") or each.get("type") == "error"
    )
    return message | {"error": next(errors, message.get("error"))}


def _events(stream: str) -> Iterator[Record]:
    for line in stream.split("\n"):
        if line.startswith("data:") and (event := parse(line[5:])):
            yield event


def _anthropic(events: list[Record]) -> Record:
    message: Record = {}
    usage: Record = {}
    blocks: dict[int, Record] = defaultdict(dict)
    pieces: dict[tuple[int, str], list[str]] = defaultdict(list)
    for event in events:
        index, delta = count_of(event, "index"), object_of(event, "delta")
        message |= object_of(event, "message")
        reported = object_of(event, "usage") or object_of(event, "message", "usage")
        usage |= {name: value for name, value in reported.items() if value is not None}
        if event.get("type") == "content_block_start":
            blocks[index] = object_of(event, "content_block")
        elif event.get("type") == "message_delta":
            message["stop_reason"] = delta.get("stop_reason")
        for source, name in ANTHROPIC_DELTAS.items():
            if piece := text_of(delta, source):
                pieces[index, name].append(piece)
    for (index, name), parts in pieces.items():
        block = blocks[index]
        block.setdefault("type", name)
        block[name] = text_of(block, name) + "".join(parts)
        if name == "input":
            block[name] = arguments_of(block, name)
    return message | {"content": list(blocks.values()), "usage": usage}


def _chat_completion(events: list[Record]) -> Record:
    body: Record = {}
    texts, thoughts = [], []
    calls: dict[int, list[Record]] = defaultdict(list)
    for event in events:
        choice = next(iter(objects_of(event, "choices")), {})
        delta = object_of(choice, "delta")
        body["model"] = event.get("model") or body.get("model")
        body["usage"] = event.get("usage") or choice.get("usage") or body.get("usage")
        texts.append(text_of(delta, "content"))
        thoughts.append(text_of(delta, "reasoning_content", "reasoning"))
        for call in objects_of(delta, "tool_calls"):
            calls[count_of(call, "index")].append({"id": call.get("id"), **object_of(call, "function")})
    tool_calls = [
        {
            "id": text_of(parts[0], "id"),
            "function": {
                "name": text_of(parts[0], "name"),
                "arguments": "".join(text_of(part, "arguments") for part in parts),
            },
        }
        for parts in calls.values()
    ]
    message = {"content": "".join(texts), "reasoning_content": "".join(thoughts), "tool_calls": tool_calls}
    return body | {"choices": [{"message": message}]}


def _response(events: list[Record]) -> Record:
    """Items are restated whole when done. Deltas matter only for one that was cut short."""
    response: Record = {}
    items: list[Record] = []
    unfinished: list[str] = []
    for event in events:
        response = object_of(event, "response") or response
        if event.get("type") == "response.output_item.done":
            items.append(object_of(event, "item"))
            unfinished.clear()
        elif text_of(event, "type").endswith(".delta"):
            unfinished.append(text_of(event, "delta"))
    if unfinished:
        items.append({"role": "assistant", "content": "".join(unfinished)})
    return response | {"output": objects_of(response, "output") or items}
