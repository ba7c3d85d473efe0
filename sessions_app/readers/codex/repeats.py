"""Notices a line that a rollout holds twice. Most of its records have no id to tell by."""

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from sessions_app.readers.base import NeedsHistory
from sessions_app.readers.fields import Record, text_of

KEPT_TIMES = 8


class Repeats(Struct, omit_defaults=True):
    seen: dict[str, set[int]] = {}  # the hashes of the records written at each time
    horizon: str = ""  # the latest time that was forgotten

    def is_repeat(self, record: Record) -> bool:
        if not (time := text_of(record, "timestamp")):
            return False
        if time <= self.horizon:
            raise NeedsHistory
        try:
            fingerprint = xxh3_64_intdigest(msgspec.json.encode(record))
        except RecursionError:
            return False
        at_that_time = self.seen.setdefault(time, set())
        if fingerprint in at_that_time:
            return True
        at_that_time.add(fingerprint)
        return False

    def forget(self) -> bool:
        dropped = sorted(self.seen)[:-KEPT_TIMES]
        for time in dropped:
            self.horizon = time
            del self.seen[time]
        return bool(dropped)
