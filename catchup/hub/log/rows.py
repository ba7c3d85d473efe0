"""An event as a row of the Session Log."""

from typing import NamedTuple

from events_app.models import Event
from events_app.values import EventType
from sessions_app.transcript import links
from sessions_app.transcript.tools import text_of

# A label, and the tone of its chip.
LOOKS: dict[str, tuple[str, str]] = {
    EventType.APPROVAL_REQUESTED: ("Approval", "warning"),
    EventType.BLOCKED: ("Blocked", "warning"),
    EventType.NEEDS_DECISION: ("Question", "warning"),
    EventType.NEEDS_REVIEW: ("Review", "warning"),
    EventType.FAILED: ("Failed", "error"),
    EventType.COMPLETED: ("Completed", "success"),
    EventType.VALIDATION_ERROR: ("Bad status line", ""),
}


class Row(NamedTuple):
    event: Event
    label: str
    tone: str
    url: str
    url_label: str

    @classmethod
    def of(cls, event: Event) -> "Row":
        label, tone = LOOKS.get(event.event_type, (event.event_type.replace("_", " ").capitalize(), ""))
        # A client can post any text as its `url`, and only an http(s) one may become a link.
        url = next(iter(links.find(text_of(event.payload, "url"))), "")
        return cls(event, label, tone, url, links.label(url) if url else "")
