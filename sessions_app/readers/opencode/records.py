"""A session as records, in the shape of `opencode export`: its `info`, then each message with its parts."""

from itertools import takewhile

from sessions_app.readers import wholes
from sessions_app.readers.fields import Record, object_of, objects_of, text_of

SESSION_FIELDS = ("id", "parentID", "rootID", "forkID", "directory", "title")
# The rest of a tool's metadata repeats its output, or whole files, and changes while it runs.
METADATA_FIELDS = ("exit", "sessionId", "sessionID")


def session_records(info: Record, messages: list[Record]) -> dict[str, bytes]:
    session = {name: info[name] for name in SESSION_FIELDS if info.get(name)}
    session["created"] = object_of(info, "time").get("created")
    records = {"#session": wholes.line({"session": session})}
    revert, reverted = object_of(info, "revert"), False
    for message in _settled([_from_v2(each) if "info" not in each else each for each in messages]):
        message_id = text_of(object_of(message, "info"), "id")
        is_undo_point = bool(message_id) and message_id == revert.get("messageID")
        reverted = reverted or (is_undo_point and not revert.get("partID"))
        records[message_id] = wholes.line(_slimmed(message) | ({"reverted": True} if reverted else {}))
        reverted = reverted or is_undo_point
    return records


def _settled(messages: list[Record]) -> list[Record]:
    """Stop where the model is still writing, so that messages arrive in the order they will keep."""
    replies = [at for at, each in enumerate(messages) if object_of(each, "info").get("role") == "assistant"]
    if not replies:
        return messages
    last = messages[replies[-1]]
    info = object_of(last, "info")
    if object_of(info, "time").get("completed") or info.get("finish") or info.get("error"):
        return messages
    parts = list(takewhile(_is_written, objects_of(last, "parts")))
    return [*messages[: replies[-1]], {"info": info, "parts": parts}]


def _is_written(part: Record) -> bool:
    if part.get("type") in ("text", "reasoning"):
        return bool(part.get("text")) and (not (time := object_of(part, "time")) or "end" in time)
    return object_of(part, "state").get("status") not in ("pending", "streaming")


def _slimmed(message: Record) -> Record:
    info, parts = object_of(message, "info"), objects_of(message, "parts")
    if isinstance(info.get("summary"), dict):  # a prompt's diffs, rewritten after every step
        del info["summary"]
    for part in parts:
        if metadata := object_of(part, "state", "metadata"):
            part["state"]["metadata"] = {name: metadata[name] for name in METADATA_FIELDS if name in metadata}
    return {"info": info, "parts": parts}


def _from_v2(message: Record) -> Record:
    """Version 2 has one row for a message, of more types, with its content inline."""
    info = {
        name: value for name, value in message.items() if name not in ("type", "content", "text", "files")
    }
    info["role"] = message.get("type")
    parts = objects_of(message, "content")
    for part in parts:
        if (time := object_of(part, "time")) and "completed" in time:
            time["end"] = time.pop("completed")
    if text := text_of(message, "text"):
        parts.append({"type": "text", "text": text})
    return {"info": info, "parts": parts + [each | {"type": "file"} for each in objects_of(message, "files")]}
