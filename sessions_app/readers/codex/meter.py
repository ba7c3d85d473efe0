"""Turns Codex's running token total into requests."""

from msgspec import Struct

from sessions_app.readers.fields import Record, count_of, object_of
from sessions_app.transcript.values import Request

FIELDS = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
MAX_TOTAL = 2**48


class Meter(Struct, omit_defaults=True):
    total: list[int] | None = None
    count: int = 0  # requests so far in this turn
    awaited: bool = False  # the request now under way has written something
    # Older releases report a request's tokens before its items rather than after them.
    reported_early: bool = False

    def current(self, turn: str) -> str:
        """The key of the request that is writing."""
        if self.reported_early:
            return f"{turn}/request/{self.count - 1}"
        self.awaited = True
        return f"{turn}/request/{self.count}"

    def read(self, info: Record, turn: str, *, inherits: bool, may_be_early: bool) -> Request | None:
        total, last = (_figures(object_of(info, name)) for name in ("total_token_usage", "last_token_usage"))
        if "total_token_usage" not in info or total == self.total:
            return None
        before, self.total = self.total, total
        if before and total[0] >= before[0] and total[1] >= before[1]:
            spent = [max(now - then, 0) for now, then in zip(total, before, strict=True)]
        else:  # a new baseline
            spent = last if before or inherits else total
        if not spent[0] and not spent[1]:
            return None
        self.reported_early = may_be_early and not self.awaited
        self.awaited = False
        self.count += 1
        return Request(f"{turn}/request/{self.count - 1}", "", spent[0], spent[1], spent[2], spent[3])


def _figures(usage: Record) -> list[int]:
    return [count_of(usage, name, limit=MAX_TOTAL) for name in FIELDS]
