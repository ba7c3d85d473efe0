"""Follows the main thread from turn to turn: how each one ended, and what is still open."""

from events_app.reading import approvals, endings
from events_app.reading.memory import Line, Memory, Phase
from events_app.reading.signals import Signals
from events_app.values import EventType, Provenance, Record
from sessions_app.transcript import commands, status_line
from sessions_app.transcript.text import one_line
from sessions_app.transcript.values import Action, Entry, Kind, Status

# Commands, notices and compactions come and go without starting a turn or answering anything.
IN_A_TURN = frozenset({Kind.PROMPT, Kind.REPLY, Kind.TOOL, Kind.ERROR, Kind.INTERRUPT})


class Turns:
    """Reads one batch of messages.

    `open` starts as the session's concerns. A new event joins it if it needs a person, and whatever a later
    message answers leaves it. A new event still there at the end of the batch asks for attention.
    """

    def __init__(self, memory: Memory, signals: Signals, concerns: list[Record]) -> None:
        self.memory = memory
        self.signals = signals
        self.records: list[Record] = []
        self.open = list(concerns)
        # A reply that ends its turn unless more work follows, and the status event made of it last time.
        self.undecided: Entry | None = None
        self.tentative = memory.tentative
        self.latest: Entry | None = None
        for record in memory.held:
            self._add(record)
        memory.held, memory.tentative = [], None

    def read(self, entry: Entry) -> None:
        if entry.kind == Kind.COMMAND and entry.index > self.memory.index:
            self._decide()
            if self.memory.phase != Phase.WORKING:
                self.memory.failing_test = None
        if entry.kind not in IN_A_TURN:
            return
        if entry.tool:
            self._read_result(entry)
        if entry.index < self.memory.index:
            return
        if entry.kind == Kind.PROMPT:
            self._decide()
        self.undecided = self.tentative = None
        is_new, self.memory.index, self.latest = entry.index > self.memory.index, entry.index, entry
        if entry.kind == Kind.REPLY:
            self._read_reply(entry, is_new)
        elif is_new:
            self._answer(entry)
            self._read_other(entry)

    def finish(self, *, at_end: bool) -> None:
        """With more of the file on its way, what is open now may be answered already, so it waits."""
        if at_end:
            self._decide()
        else:
            self.memory.tentative = self._presumed_ending()
            held = self.memory.held = [each for each in self.records if each in self.open]
            self.records = [each for each in self.records if each not in held]
            self.open = [each for each in self.open if each not in held]
        if self.latest and self.memory.phase == Phase.WORKING:
            self.memory.line = Line(_doing(self.latest), self.latest.id)

    def _read_result(self, entry: Entry) -> None:
        assert entry.tool
        if entry.tool.status == Status.RUNNING:
            return
        self.open = [each for each in self.open if each.message_id != entry.id]
        if entry.tool.action == Action.SHELL and entry.index > self.memory.turn_start:
            failed = commands.checks(entry).get(commands.Check.TEST)
            if failed is not None:
                self.memory.failing_test = (
                    Line(f"Tests failed: {one_line(entry.text, 100)}", entry.id) if failed else None
                )

    def _read_other(self, entry: Entry) -> None:
        memory = self.memory
        if entry.kind == Kind.ERROR:
            self._end(self.signals.error(entry))
        elif entry.kind == Kind.INTERRUPT:
            memory.phase, memory.line = Phase.DONE, Line("Interrupted", entry.id)
            memory.interrupted_at = self.signals.time(entry)
        else:
            memory.phase = Phase.WORKING
        if entry.kind == Kind.PROMPT:
            memory.turn_start, memory.failing_test = entry.index, None
        elif entry.tool and entry.tool.action in (Action.ASK, Action.PROPOSE):
            make = self.signals.question if entry.tool.action == Action.ASK else self.signals.proposal
            self._add(make(entry), answered=entry.tool.status != Status.RUNNING)

    def _read_reply(self, entry: Entry, is_new: bool) -> None:
        prose, line, error = status_line.parse(entry.text)
        if error:
            self.records.append(self.signals.malformed(entry, error))
        status = self.signals.reported(entry, line, prose) if line else None
        if not status and entry.detail.ends_turn:
            status = self._verdict(entry)
        # A reply that has grown since it was read may now end differently.
        if is_new or status or entry.detail.ends_turn is False:
            self._answer(entry, status)
        self.memory.phase = Phase.WORKING
        if status and entry.detail.ends_turn is False:
            self._add(status)
        elif status:
            self._end(status)
        elif entry.detail.ends_turn is None:
            self.undecided = entry

    def _verdict(self, entry: Entry) -> Record:
        return self.signals.ending(entry, self.memory.failing_test)

    def _presumed_ending(self) -> Record | None:
        return self._verdict(self.undecided) if self.undecided else self.tentative

    def _decide(self) -> None:
        """No more work follows the last reply, so it did end its turn."""
        if status := self._presumed_ending():
            self.open = [each for each in self.open if not _is_rereading(each, status)]
            self._end(status)
        self.undecided = self.tentative = None

    def _end(self, status: Record) -> None:
        self._add(status)
        memory, said = self.memory, Line(one_line(status.summary), status.message_id)
        if status.event_type == EventType.FAILED:
            memory.phase, memory.line = Phase.FAILED, said
        elif memory.failing_test:
            memory.phase, memory.line = Phase.FAILED, memory.failing_test
        else:
            memory.phase, memory.line = Phase.DONE, said

    def _add(self, record: Record, *, answered: bool = False) -> None:
        if any(each.idempotency_key == record.idempotency_key for each in self.open):
            return
        self.records.append(record)
        if record.needs_person and not answered:
            self.open.append(record)

    def _answer(self, entry: Entry, status: Record | None = None) -> None:
        if self.open:
            self.open = [each for each in self.open if self._outlasts(each, entry, status)]

    def _outlasts(self, concern: Record, entry: Entry, status: Record | None) -> bool:
        if concern.provenance == Provenance.API:
            # News from outside, such as a CI failure, is not answered by the agent carrying on.
            spoke = entry.kind == Kind.PROMPT and self.signals.time(entry) > concern.position
            return approvals.is_reported(concern) or not spoke
        if concern.message_id == entry.id:
            return bool(status) and not _is_rereading(concern, status)
        if concern.message_id in self.memory.calls:
            # What the agent does alongside its question does not answer it.
            return entry.kind == Kind.TOOL or entry.detail.ends_turn is False
        if concern.event_type == EventType.BLOCKED:
            # More talk, or a lesser event, does not lift a blocker. Work, an answer or a plain finish does.
            lesser = status and (status.needs_person or status.event_type == EventType.PROGRESS)
            return bool(lesser) or entry.kind == Kind.ERROR
        return False


def _is_rereading(concern: Record, status: Record | None) -> bool:
    """Whether `status` comes from the same reply as the concern, and reads it differently."""
    if not status or concern.message_id != status.message_id:
        return False
    return concern.idempotency_key != status.idempotency_key


def _doing(entry: Entry) -> str:
    if entry.tool:
        return one_line(f"{entry.tool.name}: {entry.text}".removesuffix(": "))
    return one_line(endings.gist(status_line.strip(entry.text)) if entry.kind == Kind.REPLY else entry.text)
