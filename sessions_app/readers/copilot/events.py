"""The Copilot events that can be read with no memory of those before."""

import re

from sessions_app.readers import calls
from sessions_app.readers.entries import compacted, with_images
from sessions_app.readers.fields import (
    Record,
    number_of,
    object_of,
    objects_of,
    text_of,
)
from sessions_app.transcript.values import (
    Compaction,
    Entry,
    Kind,
    Result,
    Status,
    Step,
)

EXIT_CODE = re.compile(r"\n?<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,9})>\s*$")


def prompt(key: str, data: Record, thread: str, location: str) -> list[Step]:
    text, source = text_of(data, "content"), text_of(data, "source")
    attachments = objects_of(data, "attachments")
    images = sum("data" in each and text_of(each, "mimeType").startswith("image/") for each in attachments)
    if source.startswith("skill-") or not (text.strip() or images):
        return []
    if thread:
        return [Entry(key, Kind.BRIEF, text)]
    if source not in ("", "user") or text.startswith("<system_notification>"):
        return [Entry(key, Kind.NOTICE, text)]
    return [Entry(key, Kind.PROMPT, text, mark=_mark(key), detail=with_images(location, images))]


def _mark(key: str) -> str:
    """An event's id, if it is a UUID."""
    return key if len(key) >= 32 else ""


def result(data: Record) -> Result:
    error = object_of(data, "error")
    output = (
        text_of(object_of(data, "result"), "content") or text_of(error, "message") or text_of(data, "error")
    )
    exit_code = None
    if match := EXIT_CODE.search(output, max(len(output) - 100, 0)):
        output, exit_code = output[: match.start()], int(match[1])
    refused = error.get("code") in ("rejected", "denied")
    status = Status.REFUSED if refused else calls.outcome(exit_code, data.get("success") is False)
    return Result(text_of(data, "toolCallId"), status, output, exit_code=exit_code)


def compaction(key: str, data: Record) -> list[Step]:
    collapse = Compaction(
        trigger=text_of(data, "trigger") or None,
        turns_before=number_of(data, "preCompactionMessagesLength"),
        tokens_before=number_of(data, "preCompactionTokens"),
        tokens_after=number_of(data, "postCompactionTokens"),
    )
    return [*compacted(key, collapse, text_of(data, "summaryContent"), mark=_mark(key))]
