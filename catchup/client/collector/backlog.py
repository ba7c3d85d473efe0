"""The files waiting to be sent, shared among the lanes. One lane at a time has a file."""

import threading
from collections import defaultdict, deque

from catchup.client.collector.source import Source
from config import limits

# What the live lane takes at one go. More would delay the next appended line.
LIVE_BYTES = 2 * limits.MIB


class Backlog:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._live: list[Source] = []
        self._families: deque[list[Source]] = deque()
        self._waiting: dict[Source, int] = {}
        self._claimed: dict[Source, int] = {}
        self.failure: Exception | None = None

    def add(self, sizes: dict[Source, int], *, live: bool) -> None:
        """The smallest live changes take the live lane. The rest go ahead of older work, newest first."""
        with self._changed:
            self._waiting.update(sizes)
            room = LIVE_BYTES if live else -1
            families: dict[str, list[Source]] = defaultdict(list)
            for source in sorted(sizes, key=sizes.__getitem__):
                room -= sizes[source]
                (self._live if room >= 0 else families[source.family]).append(source)
            for family in sorted(families.values(), key=lambda f: max(s.shape.modified_ns for s in f)):
                self._families.appendleft(sorted(family, key=lambda source: source.key))
            self._changed.notify_all()

    def take(self, *, live: bool, wait: bool) -> list[Source]:
        with self._changed:
            if wait:
                self._changed.wait_for(lambda: self._live if live else self._families)
            if live:
                taken, self._live = self._live, []
                return taken
            return self._families.popleft() if self._families else []

    def claim(self, source: Source) -> bool:
        """False if another lane has dealt with it, or has it now and will queue it again on release."""
        with self._changed:
            if source in self._claimed or source not in self._waiting:
                return False
            self._claimed[source] = self._waiting.pop(source)
            return True

    def advance(self, source: Source, size: int) -> None:
        with self._changed:
            self._claimed[source] = max(self._claimed[source] - size, 0)

    def release(self, source: Source, *, again: bool) -> None:
        with self._changed:
            left = self._claimed.pop(source)
            if again or source in self._waiting:
                self.add({source: self._waiting.get(source, left)}, live=not again)
            self._changed.notify_all()

    def fail(self, failure: Exception) -> None:
        with self._changed:
            self.failure = self.failure or failure
            self._changed.notify_all()

    def wait_until_empty(self, seconds: float) -> bool:
        """Raises whatever stopped a lane."""
        with self._changed:
            self._changed.wait_for(lambda: self.failure or not (self._waiting or self._claimed), seconds)
            if self.failure:
                raise self.failure
            return not (self._waiting or self._claimed)

    def remaining(self) -> tuple[int, int]:
        """Files and bytes."""
        with self._changed:
            sizes = self._waiting | self._claimed
            return len(sizes), sum(sizes.values())
