"""What a turn of a request's history says, and how to know it again in the next request."""

from datetime import datetime

from msgspec import Struct

from sessions_app.readers import calls
from sessions_app.readers.cctrace.dialects import Turn
from sessions_app.readers.claude import calls as claude
from sessions_app.readers.claude import harness
from sessions_app.readers.codex import prompts as codex
from sessions_app.readers.entries import written
from sessions_app.readers.fields import (
    Record,
    arguments_of,
    blocks_of,
    digest,
    joined,
    number_of,
    object_of,
    text_of,
    texts_of,
)
from sessions_app.transcript.values import TYPED, Entry, Kind, Result, Status, Step

SIGNATURE_CHARS = 200
REMINDERS = ("<system-reminder>", *codex.INJECTED)
CODEX_CONTINUATION = "Another language model started to solve"
# The harness asks these of the model in the person's name.
HARNESS_REQUESTS = (
    "Your task is to create a detailed summary",
    "CRITICAL: Respond with TEXT ONLY",
    "You are performing a CONTEXT CHECKPOINT COMPACTION",
    "The user stepped away",
    "[SUGGESTION MODE",
)
EXPANSIONS = ("Base directory for this skill", "<local-command-caveat>", "Caveat: The messages below")


class Origin(Struct, array_like=True):
    """The exchange that a message was found in."""

    location: str
    started: datetime | None
    ended: datetime | None
    request: str = ""  # set if it also wrote the message
    model: str = ""

    def as_witness(self) -> "Origin":
        """For the turns that its history carries."""
        return Origin(self.location, self.started, self.ended)


def real_texts(turn: Turn) -> list[str]:
    """Without the reminders, which move from one request to the next."""
    texts = (text.strip() for text in texts_of(turn.blocks))
    rests = (
        text.rpartition("</system-reminder>")[2].strip() if text.startswith(REMINDERS[0]) else text
        for text in texts
    )
    return [text for text in rests if text and not text.startswith(REMINDERS)]


def marks_of(turn: Turn) -> list[str]:
    """What identifies a turn. A result's text is left out, since the harness clears old ones."""
    if turn.role == "assistant":
        call = next((block for block in turn.blocks if block.get("type") == "tool_use"), {})
        start = text_of(call, "id") or content_of(turn)
        return [turn.role, start] if start else []
    results = [text_of(block, "tool_use_id") for block in turn.blocks if block.get("type") == "tool_result"]
    marks = results + real_texts(turn) or ["image"] * _count_images(turn.blocks)
    return [turn.role, *marks] if marks and turn.role == "user" else []


def content_of(reply: Turn) -> str:
    """The start of its first text, else of its first tool call."""
    if text := next(texts_of(reply.blocks), ""):
        return digest(text.strip()[:SIGNATURE_CHARS])
    for block in reply.blocks:
        if block.get("type") == "tool_use":
            texts = [
                value[:SIGNATURE_CHARS]
                for value in object_of(block, "input").values()
                if isinstance(value, str)
            ]
            return digest(text_of(block, "name"), *sorted(texts))
    return ""


def reply_entries(key: str, turn: Turn, origin: Origin) -> tuple[list[Entry], dict[str, str]]:
    """Its messages, and the key of each tool call by the call's id."""
    parts: list[Entry] = []
    keys = {}
    for block in turn.blocks:
        part_key = f"{key}/{len(parts)}"
        if block.get("type") == "tool_use":
            keys[text_of(block, "id")] = part_key
            name = text_of(block, "name")
            build = (
                claude.step if name[:1].isupper() else calls.call
            )  # only Claude Code capitalises its tools
            parts.append(build(part_key, name, arguments_of(block, "input")))
        elif (text := text_of(block, "text")).strip():
            parts.append(Entry(part_key, Kind.REPLY, text))
    thinking = "\n\n".join(filter(None, (text_of(block, "thinking") for block in turn.blocks)))
    at = origin.ended if origin.request else origin.started
    entries = written(
        parts, request=origin.request, model=origin.model, at=at, thinking=thinking, ends_turn=True
    )
    for entry in entries:
        entry.detail.exchange, entry.detail.unattributed = origin.location, not origin.request
    return entries, keys


def results_of(turn: Turn, keys: dict[str, str], origin: Origin) -> list[Result]:
    results = []
    for block in turn.blocks:
        if block.get("type") == "tool_result" and (key := keys.get(text_of(block, "tool_use_id"))):
            output, failed = joined(block.get("content")), block.get("is_error") is True
            match = claude.EXIT_CODE.match(output) if failed else None
            exit_code = int(match[1]) if match else number_of(block, "exit_code")
            refused = failed and output.startswith(claude.REFUSALS)
            status = Status.REFUSED if refused else calls.outcome(exit_code, failed)
            results.append(Result(key, status, output, origin.started, exit_code))
    return results


def user_entries(key: str, turn: Turn, origin: Origin) -> list[Entry]:
    """One turn can hold commands, their output and a prompt, which may span several blocks."""
    said: list[tuple[Kind, list[str]]] = []
    for text in real_texts(turn):
        if text.startswith(EXPANSIONS):
            continue
        kind, text = _classify(text)
        if kind == Kind.PROMPT and said and said[-1][0] == Kind.COMMAND:
            continue  # what the command expanded to: a local command's output would stand between
        if said and said[-1][0] == kind == Kind.PROMPT:
            said[-1][1].append(text)
        else:
            said.append((kind, [text]))
    entries = [
        Entry(f"{key}/{n}", kind, "\n\n".join(texts), origin.started)
        for n, (kind, texts) in enumerate(each for each in said if each[1][0])
    ]
    for entry in entries:
        entry.detail.exchange = origin.location
    return entries


def unattributed(entries: list[Entry]) -> list[Step]:
    """Nothing shows that these were part of the conversation as they stand."""
    for entry in entries:
        entry.kind = Kind.NOTICE if entry.kind in TYPED else entry.kind
        entry.detail.unattributed = entry.kind in (Kind.REPLY, Kind.TOOL)
    return [*entries]


def _classify(text: str) -> tuple[Kind, str]:
    if text.startswith(CODEX_CONTINUATION):
        return Kind.CONTINUATION, text
    if text.startswith(HARNESS_REQUESTS):
        return Kind.NOTICE, text
    return harness.classify(text)


def _count_images(blocks: list[Record]) -> int:
    return sum(block.get("type") in ("image", "image_url", "input_image") for block in blocks_of(blocks))
