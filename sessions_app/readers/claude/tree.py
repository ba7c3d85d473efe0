"""Finds rewinds, which have no marker: two typed prompts simply branch from one point."""

from msgspec import Struct, field

from sessions_app.readers.base import NeedsHistory
from sessions_app.readers.fields import keep_last
from sessions_app.transcript.values import Supersede

KEPT_NODES = 100
KEPT_TURNS = 20
MAX_BRANCHES = 50
ROOT = 0


class Turn(Struct, array_like=True):
    """A typed prompt and what arrived between it and the next."""

    first: str = ""
    last: str = ""
    time: str = ""
    parent: int = ROOT
    point: int = 0
    child: int = 0  # the turn that continues it in the live history
    live: bool = True
    children: list[int] = []


class Tree(Struct):
    # Where each record stands: its turn, and a number for the nearest message at or above it.
    nodes: dict[str, tuple[int, int]] = {}
    turns: dict[int, Turn] = field(default_factory=lambda: {ROOT: Turn()})
    current: int = ROOT
    point: int = 0
    # Whether the file links its records at all. If not, a missing parent says nothing.
    linked: bool = False
    forgot: bool = False

    def knows(self, uuid: str, parent: str | None, time: str) -> bool:
        """Whether this record has been read before."""
        if uuid in self.nodes:
            return True
        if self.forgot and parent not in self.nodes and "" < time < self.turns[self.current].time:
            raise NeedsHistory
        return False

    def add(self, uuid: str, parent: str | None, *, is_message: bool) -> None:
        """Any record but a typed prompt. Parallel tools and local commands branch without rewinding."""
        place = self.nodes.get(parent or "")
        self.linked |= place is not None
        if place is None:
            place = (ROOT, 0) if parent is None and not is_message else (self.current, self.point)
        if is_message:
            self.point += 1
            place = (place[0], self.point)
        self.nodes[uuid] = place

    def extend(self, key: str, time: str) -> None:
        turn = self.turns[self.current]
        # An older message than the prompt is a repeat, and does not end the turn.
        if time >= turn.time or not time:
            turn.last = key

    def prompt(self, uuid: str, parent: str | None, key: str, time: str) -> list[Supersede] | None:
        """What a typed prompt supersedes and restores, or None if it only repeats an earlier one."""
        here = (self.current, self.point)
        if parent and parent not in self.nodes and self.forgot:
            raise NeedsHistory
        number, point = self.nodes.get(parent, here) if parent else (ROOT, 0) if self.linked else here
        steps = []
        if number != self.current:
            children = {n: self.turns[n] for n in self._turn(number).children}
            if twin := next((n for n, turn in children.items() if time and turn.time == time), None):
                self.nodes[uuid] = (twin, self.point)
                return None
            if not self.turns[number].live or any(turn.point == point for turn in children.values()):
                steps = self._return_to(number)
            else:
                number, point = here
        self.point += 1
        self.current = self.turns[number].child = self.point
        self.turns[number].children = [*self.turns[number].children[-MAX_BRANCHES:], self.current]
        self.turns[self.current] = Turn(key, key, time, number, point)
        self.nodes[uuid] = (self.current, self.point)
        return steps

    def _return_to(self, number: int) -> list[Supersede]:
        revived = []
        while not self._turn(number).live:
            revived.append(number)
            number = self.turns[number].parent
        steps = []
        if number != self.current:
            steps.append(Supersede(self.turns[self.turns[number].child].first, self.turns[self.current].last))
        dropped = self.current
        while dropped != number:
            self.turns[dropped].live = False
            dropped = self.turns[dropped].parent
        for each in reversed(revived):
            turn = self.turns[each]
            turn.live, self.turns[turn.parent].child = True, each
            steps.append(Supersede(turn.first, turn.last, superseded=False))
        return steps

    def _turn(self, number: int) -> Turn:
        if number not in self.turns:
            raise NeedsHistory
        return self.turns[number]

    def forget(self) -> None:
        self.forgot |= keep_last(self.turns, KEPT_TURNS) | keep_last(self.nodes, KEPT_NODES)
