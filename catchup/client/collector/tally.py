"""What a push has done, and what went wrong."""

import threading
from collections.abc import Iterable
from uuid import UUID

from catchup.client import terminal
from catchup.client.collector.source import Outgoing, Source
from sessions_app.protocol import Piece, Receipt


class Tally:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.bytes = 0
        self.files: set[str] = set()
        self.sessions: set[UUID] = set()
        self.damaged: dict[str, int] = {}
        self.problems: dict[str, str] = {}
        self.latest: tuple[Piece, Receipt] | None = None

    def stored(self, outgoing: Outgoing, receipt: Receipt) -> None:
        with self._lock:
            self.bytes += outgoing.size
            if outgoing.size:
                self.latest = outgoing.piece, receipt
                self.files.add(receipt.path)
                self.sessions.update(receipt.session_ids)
                if receipt.damaged_lines:
                    self.damaged[receipt.path] = receipt.damaged_lines

    def judge(self, source: Source, receipts: Iterable[Receipt]) -> None:
        errors = (f"stored, but the hub cannot read it: {each.error}" for each in receipts if each.error)
        self.note(source.path, source.problem or next(errors, ""))

    def note(self, path: str, cause: str) -> None:
        """Each problem is told once. With no cause, the file is well again."""
        with self._lock:
            if not cause:
                self.problems.pop(path, None)
            elif self.problems.get(path) != cause:
                self.problems[path] = cause
                terminal.warn(f"{path}: {cause}")

    def described_problems(self) -> list[str]:
        with self._lock:
            return [f"{path}: {cause}" for path, cause in self.problems.items()]
