"""Copilot reports most of its usage only when it shuts down."""

from msgspec import Struct

from sessions_app.readers.fields import (
    Record,
    count_of,
)
from sessions_app.transcript.values import (
    Request,
)

USAGE = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")


class Account(Struct, array_like=True):
    """One model's tokens. Replies give their output; the rest is only known at shutdown."""

    reported: list[int] = []  # the figures of the last shutdown
    output_since: int = 0

    def close(self, key: str, model: str, usage: Record) -> Request:
        figures = [count_of(usage, name, limit=2**48) for name in USAGE]
        before, seen = self.reported or [0] * len(USAGE), self.output_since
        self.reported, self.output_since = figures, 0
        # After a resume, some releases count on from the last run and others start again.
        rise = [now - then for now, then in zip(figures, before, strict=True)]
        counts_on = min(rise) >= 0 and (not seen or abs(rise[1] - seen) <= abs(figures[1] - seen))
        spent = rise if counts_on else figures
        return Request(key, model, spent[0], max(spent[1] - seen, 0), spent[2], spent[3], calls=0)
