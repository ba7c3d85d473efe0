"""One thread, put together from requests that each carry their own version of its history."""

from datetime import datetime

from msgspec import Struct

from sessions_app.readers.cctrace import turns
from sessions_app.readers.cctrace.dialects import Turn
from sessions_app.readers.cctrace.exchange import Exchange
from sessions_app.readers.cctrace.packing import Marked, Slot, anchor, repack, verify
from sessions_app.readers.cctrace.turns import Origin
from sessions_app.readers.fields import digest
from sessions_app.transcript.values import Compaction, Entry, Kind, Step

# Injected notices shift a history's length by up to three turns.
COMPACTION_DROP = 10


class Retired(Struct, array_like=True):
    """The packing that a rewrite replaced."""

    packing: list[Slot]
    peak: int
    boundary: str


class Timeline(Struct, omit_defaults=True):
    packing: list[Slot] = []
    peak: int = 0  # the longest history since the last compaction
    tokens: int | None = None  # the input of that request
    latest: datetime | None = None
    retired: Retired | None = None
    uses: dict[str, int] = {}  # how often each turn has followed the same turn
    aside: dict[str, Slot] = {}  # turns that are shown but not in the history, in case they come back
    slimmed: dict[str, list[Origin]] = {}  # replies whose history has yet to be seen, by signature

    def read(self, exchange: Exchange, origin: Origin, *, is_continuation: bool = False) -> list[Step]:
        history = [Marked.of(turn, marks) for turn in exchange.history if (marks := turns.marks_of(turn))]
        if exchange.body.get("previous_response_id"):  # the provider holds the history
            return self._add(history, origin.as_witness()) + self._answer(exchange, origin)
        is_late = bool(self.latest and exchange.started and exchange.started < self.latest)
        steps = [] if is_late else self._resume(history)
        dropped = self.peak - len(exchange.history) >= COMPACTION_DROP
        kept, known = anchor(self.packing, history, repacked=dropped or is_continuation)
        # A rewind, however deep, leaves the start of the history as it was and adds one prompt.
        is_rewind = 0 < kept == known >= len(history) - 1
        compacted = not is_late and (is_continuation or (dropped and not is_rewind))
        if compacted:
            kept, known = (kept, known) if known > 1 else (0, min(len(history), 1))
            steps += self._compact(exchange, origin.as_witness(), history[:known], kept)
        elif is_late or self._is_side_call(history, kept, known):
            diverges = is_late and len(history) > known > 0
            return steps + self._set_aside(exchange, origin, history[known:], kept, diverges)
        else:
            slots = repack(self.packing[:kept], history[:known])
            steps += verify(slots, history[:known]) + self._drop(kept, history[known : known + 1])
            self.packing = slots
        if compacted or is_rewind or len(exchange.history) >= self.peak:
            self.peak, self.tokens = len(exchange.history), exchange.request.input_tokens
        return steps + self._add(history[known:], origin.as_witness()) + self._answer(exchange, origin)

    def claim(self, reply: Turn, origin: Origin, near: int) -> list[Step] | None:
        """Credit a request with the nearest turn of this content that no request has yet."""
        signature = digest(*turns.marks_of(reply))
        places = [at for at, slot in enumerate(self.packing) if slot.signature == signature and slot.key]
        if unclaimed := [at for at in places if not self.packing[at].origin]:
            slot = self.packing[min(unclaimed, key=lambda at: abs(at - near))]
            slot.origin = origin
            return [*turns.reply_entries(slot.key, reply, origin)[0]]
        return [] if near in places else None

    def _answer(self, exchange: Exchange, origin: Origin) -> list[Step]:
        self.latest = exchange.started or self.latest
        if exchange.error:
            error = Entry(exchange.id, Kind.ERROR, exchange.error, origin.ended, request=exchange.id)
            error.detail.exchange = origin.location
            return [error]
        if not (marks := turns.marks_of(exchange.reply)):
            return []
        steps = self._add([Marked.of(exchange.reply, marks)], origin)
        self.packing[-1].unverified = turns.content_of(exchange.reply)
        return steps

    def _add(self, history: list[Marked], origin: Origin) -> list[Step]:
        steps: list[Step] = []
        for marked in history:
            slot, shown = self._show(marked, origin, self.packing[-1] if self.packing else None)
            self.packing.append(slot)
            steps += shown
        return steps

    def _show(self, marked: Marked, origin: Origin, after: Slot | None) -> tuple[Slot, list[Step]]:
        """A key comes from the turn and the one before, so another trace of the session gives the same."""
        place = _place(after, marked.signature)
        if not (slot := self.aside.pop(place, None)):
            self.uses[place] = self.uses.get(place, 0) + 1
            slot = Slot.of(marked, f"{place}.{self.uses[place]}")
        steps = slot.superseding(False)
        slot.signature, slot.marks = marked.signature, len(marked.marks)
        if slot.is_reply:
            waiting = self.slimmed.get(marked.signature)
            slot.origin = origin if origin.request else slot.origin or (waiting.pop(0) if waiting else None)
            entries, slot.calls = turns.reply_entries(slot.key, marked.turn, slot.origin or origin)
        else:
            steps += turns.results_of(marked.turn, after.calls if after else {}, origin)
            entries = turns.user_entries(slot.key, marked.turn, origin)
        slot.messages = len(entries)
        return slot, [*steps, *entries]

    def _drop(self, kept: int, following: list[Marked]) -> list[Step]:
        steps: list[Step] = []
        for at, slot in enumerate(self.packing[kept:], kept):
            # A prompt that went unanswered comes back with more text in the same turn.
            grew = at == kept and following and slot.starts(following[0])
            signature = following[0].signature if grew else slot.signature
            if slot.key:
                self.aside[_place(self.packing[at - 1] if at else None, signature)] = slot
            steps += [] if grew else slot.superseding(True)
        return steps

    def _is_side_call(self, history: list[Marked], kept: int, known: int) -> bool:
        """It goes back without a new prompt, as when the harness asks for a summary. The thread stays put."""
        beyond = len(self.packing) - kept
        if len(history) == known:
            return beyond > 0
        return len(history) == known + 1 and beyond > 2 and self.packing[kept].starts(history[-1])

    def _set_aside(
        self, exchange: Exchange, origin: Origin, news: list[Marked], kept: int, diverges: bool
    ) -> list[Step]:
        if not (marks := turns.marks_of(exchange.reply)):
            return []
        if not diverges and (claimed := self.claim(exchange.reply, origin, kept)) is not None:
            return claimed
        steps: list[Step] = []
        after = self.packing[kept - 1] if kept else None
        for marked in [*(news if diverges else news[-1:]), Marked.of(exchange.reply, marks)]:
            slot, shown = self._show(
                marked, origin if marked.turn is exchange.reply else origin.as_witness(), after
            )
            self.aside[_place(after, slot.signature)], after = slot, slot
            entries = [step for step in shown if isinstance(step, Entry)]
            steps += [*entries, *slot.superseding(True)] if diverges else turns.unattributed(entries)
        return steps

    def _compact(self, exchange: Exchange, origin: Origin, history: list[Marked], kept: int) -> list[Step]:
        """`history` is the new packing as far as its anchor, or with no anchor its first turn."""
        boundary = Entry(f"{exchange.id}/compaction", Kind.COMPACTION, at=origin.started)
        boundary.detail.exchange = origin.location
        boundary.detail.compaction = Compaction(
            mode="fold" if kept else "rewrite",
            turns_before=self.peak,
            turns_after=len(exchange.history),
            tokens_before=self.tokens,
            tokens_after=exchange.request.input_tokens,
        )
        old, self.packing = self.packing, repack(self.packing[:kept], history)
        if not history or (old and old[0].signature == history[0].signature):
            return [boundary]
        # The summary stands first, whatever its wording.
        self.packing[0], steps = self._show(history[0], origin, None)
        if steps and isinstance(steps[0], Entry) and steps[0].kind == Kind.PROMPT:
            steps[0].kind = Kind.CONTINUATION
        self.retired = Retired(old, self.peak, boundary.key) if old and not kept else None
        return [boundary, *steps]

    def _resume(self, history: list[Marked]) -> list[Step]:
        """A conversation that speaks again was not compacted: what came between left the history."""
        retired = self.retired
        if not retired or not history or history[0].signature != retired.packing[0].signature:
            return []
        steps = self._drop(0, [])
        self.packing, self.peak, self.retired = retired.packing, retired.peak, None
        return [Entry(retired.boundary, Kind.NOTICE, "A separate conversation ran here"), *steps]


def _place(after: Slot | None, signature: str) -> str:
    return digest(after.signature if after else "", signature)
