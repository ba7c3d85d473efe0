import sys
import time

from catchup.client import terminal

# A quick push shows no progress at all.
QUIET_SECONDS = 1
PIPE_SECONDS = 2
WORTH_SHOWING_BYTES = 1_000_000


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 100_000 else f"{size / 1e3:.1f} kB"


class Progress:
    """A backfill's progress: one line redrawn on a terminal, a line now and then in a pipe."""

    def __init__(self) -> None:
        self._redraws = sys.stderr.isatty()
        self._due: float | None = None
        self._before = 0
        self.is_showing = False

    def update(self, sent: int, files_left: int, bytes_left: int) -> None:
        now = time.monotonic()
        if not files_left or (bytes_left < WORTH_SHOWING_BYTES and not self.is_showing):
            if self.is_showing:
                self._write(f"Imported {megabytes(sent - self._before)}.", last=True)
            self._due, self.is_showing = None, False
            self._before = self._before if files_left else sent
        elif self._due is None:
            self._due = now + QUIET_SECONDS
        elif now >= self._due:
            done = sent - self._before
            total = done + bytes_left
            self._write(
                f"Importing: {megabytes(done)} of {megabytes(total)} ({done * 100 // max(total, 1)}%), "
                f"{terminal.count(files_left, 'file')} to go"
            )
            self._due, self.is_showing = now + (0 if self._redraws else PIPE_SECONDS), True

    def _write(self, line: str, *, last: bool = False) -> None:
        # The cursor goes back to the start, so that a warning overwrites the line.
        sys.stderr.write(f"{line:<70}\r" if self._redraws and not last else f"{line:<{70 * self._redraws}}\n")
        sys.stderr.flush()
