"""One OpenCode message, with its parts, as steps."""

from sessions_app.readers import calls
from sessions_app.readers.entries import compacted, shell_escape, with_images, written
from sessions_app.readers.fields import (
    Record,
    arguments_of,
    count_of,
    digest,
    joined,
    number_of,
    object_of,
    objects_of,
    text_of,
)
from sessions_app.transcript.text import moment
from sessions_app.transcript.values import Compaction, Entry, Kind, Request, Result, Status, Step

SILENT = {"synthetic", "system", "skill", "idle", "model-switched", "agent-switched", "location-switched"}
REFUSALS = ("The user rejected", "The user dismissed", "Tool execution aborted")


def steps_of(info: Record, parts: list[Record], location: str) -> list[Step] | None:
    """None for a type never seen before."""
    key, role, steps = text_of(info, "id"), text_of(info, "role"), list[Step]()
    if role == "user":
        steps += _prompt(key, parts, location)
    elif role == "assistant":
        steps += _reply(key, info, parts, location)
    elif role == "shell":
        output = text_of(info, "output") or text_of(object_of(info, "output"), "output")
        steps += shell_escape(key, text_of(info, "command"), output)
    elif role == "compaction":
        if info.get("status") not in ("running", "failed"):
            steps += compacted(
                key, Compaction(trigger=text_of(info, "reason") or None), text_of(info, "summary")
            )
    elif role not in SILENT:
        return None
    created = object_of(info, "time").get("created")
    for entry in steps:
        if isinstance(entry, Entry):
            entry.at = entry.at or moment(created)
            if entry.at and entry.kind in (Kind.PROMPT, Kind.COMPACTION):  # a fork keeps times, but not ids
                entry.mark = digest(entry.at.isoformat(), entry.text)
    return steps


def _prompt(key: str, parts: list[Record], location: str) -> list[Entry]:
    if compaction := [part for part in parts if part.get("type") == "compaction"]:
        return compacted(key, Compaction(trigger="auto" if compaction[0].get("auto") else "manual"))
    text = joined([part for part in parts if part.get("type") == "text" and not part.get("synthetic")])
    subtasks = (text_of(part, "prompt") for part in parts if part.get("type") == "subtask")
    text, images = text or "\n".join(subtasks), _count_images(parts)
    return [Entry(key, Kind.PROMPT, text, detail=with_images(location, images))] if text or images else []


def _reply(key: str, info: Record, parts: list[Record], location: str) -> list[Step]:
    entries, results = [], []
    for number, part in enumerate(part for part in parts if part.get("type") in ("text", "tool")):
        if part["type"] == "tool":
            state = object_of(part, "state")
            entry = calls.call(f"{key}/{number}", text_of(part, "tool", "name"), arguments_of(state, "input"))
            results.append(_result(entry.key, part, location))
        else:
            kind = Kind.CONTINUATION if info.get("summary") is True else Kind.REPLY
            entry = Entry(f"{key}/{number}", kind, "" if part.get("synthetic") else text_of(part, "text"))
        entry.at = moment((object_of(part, "time") or object_of(part, "state", "time")).get("start"))
        entries.append(entry)
    model = text_of(info, "modelID") or text_of(object_of(info, "model"), "id", "modelID")
    finish, error = text_of(info, "finish"), object_of(info, "error")
    is_writing = not (finish or error or object_of(info, "time").get("completed"))
    entries = written(
        entries,
        request=key,
        model=model,
        at=None,
        thinking=joined([part for part in parts if part.get("type") == "reasoning"]),
        ends_turn=finish not in ("tool-calls", "unknown") and not is_writing,
    )
    request = _request(key, model, object_of(info, "tokens"))
    if "abort" in text_of(error, "name", "type").lower():
        entries.append(Entry(f"{key}/end", Kind.INTERRUPT, "Interrupted"))
    elif error:
        request.failed = True
        message = text_of(object_of(error, "data"), "message") or text_of(error, "message", "name", "type")
        entries.append(Entry(f"{key}/end", Kind.ERROR, message or "Error", request=key))
    return [request, *entries, *results]


def _request(key: str, model: str, tokens: Record) -> Request:
    if not tokens:
        return Request(key, model)
    read, wrote = (count_of(object_of(tokens, "cache"), name) for name in ("read", "write"))
    sent, output = count_of(tokens, "input") + read + wrote, count_of(tokens, "output")
    # Before 1.14 the output could include the reasoning, which a total gives away.
    if count_of(tokens, "total") != sent + output:
        output += count_of(tokens, "reasoning")
    return Request(key, model, sent, output, read, wrote)


def _result(key: str, part: Record, location: str) -> Result:
    state, metadata = object_of(part, "state"), object_of(part, "state", "metadata")
    result = Result(key, child=text_of(metadata, "sessionId", "sessionID") or None)
    if state.get("status") in ("completed", "error"):
        error = text_of(state, "error") or text_of(object_of(state, "error"), "message")
        result.output = error or text_of(state, "output") or joined(state.get("content"))
        result.exit_code = number_of(metadata, "exit")
        result.at = moment((object_of(state, "time") or object_of(part, "time")).get("end"))
        failed = state["status"] == "error"
        result.status = (
            Status.REFUSED if error.startswith(REFUSALS) else calls.outcome(result.exit_code, failed)
        )
        if images := _count_images(objects_of(state, "attachments") + objects_of(state, "content")):
            result.images = (location, images)
    return result


def _count_images(parts: list[Record]) -> int:
    return sum(text_of(part, "url", "uri").startswith("data:image/") for part in parts)
