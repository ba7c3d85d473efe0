"""The events that one message shows by itself."""

from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b
from typing import Any
from uuid import UUID

import msgspec

from events_app.reading import endings
from events_app.reading.memory import Line
from events_app.values import EventType, Provenance, Record, message_key
from sessions_app.transcript import commands, links
from sessions_app.transcript.status_line import MARKER, StatusLine
from sessions_app.transcript.text import one_line
from sessions_app.transcript.values import TYPED, Action, Entry, Kind, Status

SUMMARY_CHARS = 400

REPORTED = {
    "blocked": EventType.BLOCKED,
    "stalled": EventType.BLOCKED,
    "needs_decision": EventType.NEEDS_DECISION,
    "failed": EventType.FAILED,
    "needs_review": EventType.NEEDS_REVIEW,
    "done": EventType.COMPLETED,
}


def pointer(message_id: UUID, subagent_id: UUID | None) -> dict[str, Any]:
    """What a payload needs to lead to a message."""
    return {"messageId": message_id, **({"threadId": subagent_id} if subagent_id else {})}


@dataclass(frozen=True, slots=True)
class Signals:
    """Makes the events of one thread."""

    session_id: UUID
    thread_id: UUID
    is_main: bool
    last_activity_at: datetime  # also the time of a message that has none

    def time(self, entry: Entry) -> datetime:
        return entry.at or self.last_activity_at

    def sightings(self, entry: Entry) -> list[Record]:
        """Its links, commits and pull request."""
        if entry.kind in TYPED or entry.kind == Kind.REPLY:
            return [self._link(entry, url) for url in links.find(entry.text)]
        if not entry.tool or entry.tool.action not in (Action.SHELL, Action.OTHER):
            return []
        found = [
            self._make(entry, EventType.COMMIT, f"Committed {commit}", f"commit:{number}", sha=commit.sha)
            for number, commit in enumerate(commands.commits(entry), 1)
        ]
        if entry.tool.status != Status.RUNNING and (url := commands.pull_request(entry)):
            found.append(self._make(entry, EventType.PULL_REQUEST, f"Opened {links.label(url)}", url=url))
        return found

    def reported(self, entry: Entry, line: StatusLine, prose: str) -> Record:
        event_type = REPORTED.get(line.status.lower(), EventType.PROGRESS)
        summary = line.summary or endings.gist(prose) or line.action or line.status or "Status line"
        record = self._make(entry, event_type, summary, Provenance.NOTIFY, **msgspec.to_builtins(line))
        record.provenance = Provenance.NOTIFY
        return record

    def malformed(self, entry: Entry, error: str) -> Record:
        return self._make(entry, EventType.VALIDATION_ERROR, f"The {MARKER} line is not valid: {error}")

    def ending(self, entry: Entry, failing_test: Line | None) -> Record:
        """How a turn with no status line ended."""
        event_type, quote = endings.judge(entry.text)
        if failing_test and event_type != EventType.NEEDS_DECISION:
            summary = " — ".join(filter(None, [failing_test.text, quote]))
            return self._make(entry, EventType.FAILED, summary, testMessageId=failing_test.message_id)
        return self._make(entry, event_type, quote or "The turn ended")

    def error(self, entry: Entry) -> Record:
        return self._make(entry, EventType.FAILED, entry.text or "The turn ended in an error")

    def question(self, entry: Entry) -> Record:
        return self._make(entry, EventType.NEEDS_DECISION, entry.text or entry.body or "A question")

    def proposal(self, entry: Entry) -> Record:
        summary = f"A plan awaits approval: {endings.gist(entry.text or entry.body)}".removesuffix(": ")
        return self._make(entry, EventType.APPROVAL_REQUESTED, summary)

    def _link(self, entry: Entry, url: str) -> Record:
        label = links.label(url)
        name = f"{EventType.LINK_SEEN}:{blake2b(url.encode(), digest_size=8).hexdigest()}"
        record = self._make(entry, EventType.LINK_SEEN, "", name, url=url, label=label)
        # A filter reads the summary alone, and has to match the label too.
        record.summary = url if label in url else f"{label} {url}"
        return record

    def _make(self, entry: Entry, event_type: EventType, text: str, name: str = "", **payload: Any) -> Record:
        return Record(
            event_type=event_type,
            idempotency_key=message_key(self.session_id, entry.id, name or event_type),
            provenance=Provenance.TRANSCRIPT,
            at=self.time(entry),
            summary=one_line(text, SUMMARY_CHARS),
            payload={**payload, **pointer(entry.id, None if self.is_main else self.thread_id)},
            session_id=self.session_id,
            message_id=entry.id,
        )
