"""Compares the history that a request carries with the one its thread last had."""

from collections import defaultdict
from typing import NamedTuple

from msgspec import Struct

from sessions_app.readers.cctrace import turns
from sessions_app.readers.cctrace.dialects import Turn
from sessions_app.readers.cctrace.turns import Origin
from sessions_app.readers.fields import digest
from sessions_app.transcript.values import Step, Supersede

NEIGHBOURS = 2
MAX_SHIFT = 10


class Marked(NamedTuple):
    turn: Turn
    marks: list[str]
    signature: str

    @classmethod
    def of(cls, turn: Turn, marks: list[str]) -> "Marked":
        return cls(turn, marks, digest(*marks))


class Slot(Struct, array_like=True):
    """A turn that the thread has shown."""

    signature: str
    marks: int  # how many went into the signature
    is_reply: bool
    key: str = ""  # empty for a turn that only a repacking holds
    messages: int = 0
    origin: Origin | None = None  # of a reply whose request is known
    unverified: str = ""  # a reply's content, until a later history confirms it
    calls: dict[str, str] = {}

    @classmethod
    def of(cls, marked: Marked, key: str = "") -> "Slot":
        return cls(marked.signature, len(marked.marks), marked.turn.role == "assistant", key)

    def starts(self, marked: Marked) -> bool:
        """Whether that is this turn with more text after it."""
        return not self.is_reply and digest(*marked.marks[: self.marks]) == self.signature

    def superseding(self, superseded: bool) -> list[Step]:
        return [Supersede(f"{self.key}/{n}", f"{self.key}/{n}", superseded) for n in range(self.messages)]


def anchor(old: list[Slot], history: list[Marked], *, repacked: bool) -> tuple[int, int]:
    """How many turns of each are behind the deepest one they share."""
    new, shared = [marked.signature for marked in history], 0
    while shared < min(len(old), len(new)) and old[shared].signature == new[shared]:
        shared += 1
    places = defaultdict(list)
    windows = {}
    for at in range(shared, len(old)):
        places[old[at].signature].append(at)
        windows[tuple(slot.signature for slot in old[max(at - NEIGHBOURS, 0) : at + 1])] = at
    for at in reversed(range(shared, len(new))):
        # Boilerplate collides, so a turn counts only with its neighbours.
        if (match := windows.get(tuple(new[max(at - NEIGHBOURS, 0) : at + 1]))) is not None:
            return match + 1, at + 1
        # Compaction may keep a single reply, with new turns on both sides.
        matches = places.get(new[at], [])
        if repacked and len(matches) == 1 and old[matches[0]].is_reply:
            return matches[0] + 1, at + 1
    return shared, shared


def repack(old: list[Slot], history: list[Marked]) -> list[Slot]:
    """The slots for a history that the thread has shown already, matched from the end."""
    slots, end = [], len(old)
    for marked in reversed(history):
        near = range(end - 1, max(end - 1 - MAX_SHIFT, -1), -1)
        at = next((at for at in near if old[at].signature == marked.signature), None)
        slots.append(Slot.of(marked) if at is None else old[at])
        end = end if at is None else at
    return slots[::-1]


def verify(slots: list[Slot], history: list[Marked]) -> list[Step]:
    """Where the history has other content than the request wrote, show the history's, and say so."""
    steps: list[Step] = []
    for slot, marked in zip(slots, history, strict=True):
        if slot.unverified and slot.origin and slot.unverified != turns.content_of(marked.turn):
            steps += turns.unattributed(turns.reply_entries(slot.key, marked.turn, slot.origin)[0])
        slot.unverified = ""
    return steps
