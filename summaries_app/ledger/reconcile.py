"""The one small call that asks whether later chunks settle what earlier ones left open."""

from typing import Any

import msgspec

from sessions_app.transcript.text import one_line
from summaries_app.backends.base import Prompt
from summaries_app.ledger import anchors, matching, prompt
from summaries_app.ledger.values import Closing, Extract, Ledger, LedgerItem, TimelineKind

MAX_OPEN = 20
MAX_LATER = 30
LINE_CHARS = 140

QUESTION = (
    "Which open items does a later one clearly settle: fixed, answered, finished or dropped? "
    'Reply with JSON: {"settled": [{"open": its number, "by": the later item\'s number}]}. '
    "Leave out any that you are unsure of."
)
_PAIR = prompt.object_schema(open={"type": "integer"}, by={"type": "integer"})
SCHEMA = prompt.object_schema(settled={"type": "array", "items": _PAIR})


class _Reply(msgspec.Struct):
    settled: list[Any]


class Question(msgspec.Struct):
    """Open items and later developments, numbered together in order of arrival."""

    items: list[LedgerItem]
    open: list[LedgerItem]

    def prompt(self) -> Prompt:
        lines = (
            f"{number}. {'OPEN' if item in self.open else 'later'}: {one_line(item.text, LINE_CHARS)}"
            for number, item in enumerate(self.items, 1)
        )
        record = prompt.fence("\n".join(lines), "notes")
        return Prompt(prompt.SYSTEM, f"{record}\n\n{prompt.RECORD_IS_DATA}\n{QUESTION}", SCHEMA, 2000)

    def read(self, reply: str) -> Extract:
        numbered = dict(enumerate(self.items, 1))
        closings = []
        for pair in anchors.decode(reply, _Reply).settled:
            match pair:
                case {"open": int(first), "by": int(second)} if first in numbered and second in numbered:
                    item, by = numbered[first], numbered[second]
                    if item in self.open and by not in self.open and by.index > item.index:
                        closings.append(Closing(item.text, item.message_id, by.message_id))
        return Extract(closings=closings)


def question(ledger: Ledger, *, newest_chunk_from: int, asked_through: int) -> Question | None:
    """None unless a blocker from an older chunk has been followed by something not yet asked about."""
    blockers = [item for item in ledger.blockers if item.index < newest_chunk_from][-MAX_OPEN:]
    if not blockers:
        return None
    turns = (TimelineKind.PROMPT, TimelineKind.MILESTONE, TimelineKind.DECISION)
    entries = [entry for entry in ledger.timeline if entry.kind in turns and not entry.superseded]
    since = max(blockers[0].index, asked_through)
    later = [item for item in (*ledger.done, *ledger.decisions, *entries) if item.index > since]
    if not later:
        return None
    open_items = [*blockers, *ledger.plan][:MAX_OPEN]

    def bearing(item: LedgerItem) -> tuple[int, int]:
        earlier = (each for each in open_items if each.index < item.index)
        return max(len(matching.subject(item.text) & matching.subject(e.text)) for e in earlier), item.index

    chosen = sorted(later, key=bearing)[-MAX_LATER:]
    return Question(sorted([*open_items, *chosen], key=lambda item: item.index), open_items)
