"""The attachment and system records that are worth showing."""

from sessions_app.readers.claude import harness
from sessions_app.readers.claude.records import Record
from sessions_app.readers.claude.speech import Speech, outcome
from sessions_app.readers.entries import with_images
from sessions_app.readers.fields import blocks_of, joined, number_of, parse, text_of
from sessions_app.transcript.text import moment
from sessions_app.transcript.values import TYPED, Compaction, Detail, Entry, Kind, Step

TURN_ENDS = ("turn_duration", "stop_hook_summary")


def queued(key: str, record: Record, location: str) -> list[Step]:
    """Attachments are injected context, but for a prompt typed in the middle of a turn."""
    if b'"queued_command"' not in (raw := bytes(record.attachment)):
        return []
    attachment, at = parse(raw), moment(record.timestamp)
    if attachment.get("type") != "queued_command":
        return []
    text = joined(attachment.get("prompt"))
    kind, shown = harness.classify(text)
    if attachment.get("commandMode") == "task-notification" or kind not in TYPED:
        return [Entry(key, Kind.NOTICE, shown, at), *outcome(text, at)] if shown else []
    images = sum(block.get("type") == "image" for block in blocks_of(attachment.get("prompt")))
    return (
        [Entry(key, kind, shown, at, mark=key, detail=with_images(location, images))]
        if shown or images
        else []
    )


def system(key: str, record: Record, speech: Speech) -> list[Step]:
    at = moment(record.timestamp)
    if record.subtype == "compact_boundary":
        about = record.compact_metadata or {}
        compaction = Compaction(
            mode="fold" if about.get("preservedSegment") or about.get("preservedMessages") else "rewrite",
            trigger=text_of(about, "trigger")[:20] or None,
            tokens_before=number_of(about, "preTokens"),
            tokens_after=number_of(about, "postTokens"),
        )
        return [Entry(key, Kind.COMPACTION, at=at, mark=key, detail=Detail(compaction=compaction))]
    if record.subtype in TURN_ENDS:
        return speech.turn_ended()
    if record.subtype == "local_command" and isinstance(record.content, str):
        kind, shown = harness.classify(record.content)
        return [Entry(key, kind if kind == Kind.COMMAND else Kind.NOTICE, shown, at)] if shown else []
    return []
