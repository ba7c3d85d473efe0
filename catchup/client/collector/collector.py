"""Finds what the hub lacks, and hands it to the lanes."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import zstandard
from msgspec.structs import replace

from catchup.client import hooks, spool
from catchup.client.collector import discovery
from catchup.client.collector.backlog import Backlog
from catchup.client.collector.discovery import Root
from catchup.client.collector.lane import Lane
from catchup.client.collector.opening import cause_of, sendable
from catchup.client.collector.progress import Progress
from catchup.client.collector.source import Source, key_of
from catchup.client.collector.stamps import Shape
from catchup.client.collector.tally import Tally
from catchup.client.collector.uplink import Uplink
from catchup.client.errors import Refused, Unreachable
from sessions_app.protocol import Piece, Report, Upload

BACKFILL_LANES = 3
MAX_REPORTED_PROBLEMS = 50


class Collector:
    def __init__(self, roots: list[Root], *, share: bool, watching: bool) -> None:
        self.roots, self.share, self.watching = roots, share, watching
        self.uplink = Uplink(patient=watching)
        self.backlog, self.tally, self.progress = Backlog(), Tally(), Progress()
        self.sources: dict[str, Source] = {}
        for live in [True] + [False] * BACKFILL_LANES:
            Lane(self.backlog, self.uplink, self.tally, live=live).start()

    def push(self) -> None:
        self.resync()
        while not self.wait(0.2):
            pass
        self.report()

    def wait(self, seconds: float) -> bool:
        """Whether all has been sent."""
        done = self.backlog.wait_until_empty(seconds)
        self.progress.update(self.tally.bytes, *self.backlog.remaining())
        return done

    def resync(self) -> None:
        """Forget what the hub was thought to have, and ask."""
        self.uplink.fetch_positions()
        self.tally.latest = None
        for source in list(self.sources.values()):
            source.settled = None
        self.scan()

    def scan(self, *, live: bool = False) -> None:
        self.look_at([root.path for root in self.roots], live=live)

    def look_at(self, paths: Iterable[str], *, live: bool) -> None:
        """Queue each changed transcript at or below these paths. No file is opened."""
        sizes = {}
        for top in paths:
            for root in self.roots:
                for path in discovery.walk(top, self._note_error) if root.holds(top) else ():
                    source = self._source(root, path)
                    if source and (source.settled != source.shape or source.problem):
                        receipts = self.uplink.positions.of(source.key)
                        if source.is_stored(receipts):
                            source.settled = source.shape
                            self.tally.judge(source, receipts.values())
                        else:
                            sizes[source] = source.backlog(receipts)
        self.backlog.add(sizes, live=live)

    def report(self) -> None:
        """Tell the hub how this machine is doing, and learn whether it still has the latest piece."""
        report = Report(
            hostname=sendable(socket.gethostname()),
            backlog_bytes=self.backlog.remaining()[1],
            watching=self.watching,
            hooks=hooks.installed(),
            folders=[sendable(root.path) for root in self.roots[:MAX_REPORTED_PROBLEMS]],
            problems=[sendable(each) for each in self.tally.described_problems()[:MAX_REPORTED_PROBLEMS]],
        )
        self.uplink.send(Upload(self._probe() if self.watching else [], report))
        # What is not delivered stays in the spool for the next time.
        with suppress(Refused, Unreachable):
            spool.deliver(self.uplink.connection)

    def _probe(self) -> list[Piece]:
        """An empty piece at the end of the latest one. A hub restored from a backup will not stand there."""
        if self.tally.latest is None:
            return []
        piece, receipt = self.tally.latest
        empty = zstandard.compress(b"")
        return [replace(piece, offset=receipt.offset, data=empty, skipped=0, hints={}, share=False)]

    def _source(self, root: Root, path: str) -> Source | None:
        readers, named = root.readers_for(path), root.named and path == root.path
        if not readers or (not named and discovery.has_better_twin(path)):
            return None
        try:
            shape = Shape.of(path)
        except OSError as error:
            if named or not isinstance(error, FileNotFoundError):
                self._note_error(error)
            else:
                self.tally.note(path, "")
            return None
        if not shape.size:
            if named and not Path(path).is_file():
                self.tally.note(path, "it is not a regular file")
            return None
        key = key_of(path)
        source = self.sources.setdefault(key, Source(key, path, shape, readers, named, self.share))
        source.path, source.shape = path, shape
        return source

    def _note_error(self, error: OSError) -> None:
        self.tally.note(str(error.filename), cause_of(error))
