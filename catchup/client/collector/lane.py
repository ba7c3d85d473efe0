"""One thread that fills uploads with pieces and sends them, one upload at a time."""

import threading
from collections import Counter

from catchup.client.collector.backlog import Backlog
from catchup.client.collector.lines import PIECE_BYTES
from catchup.client.collector.opening import cause_of
from catchup.client.collector.source import Outgoing, Source
from catchup.client.collector.tally import Tally
from catchup.client.collector.uplink import Uplink
from catchup.client.errors import Failure, Refused
from config import limits
from sessions_app.protocol import Outcome, Receipt, Upload

UPLOAD_BYTES = PIECE_BYTES
# These may be the fault of one piece. Any other refusal would meet every upload.
ABOUT_A_PIECE = (400, 413, 500)
MAX_CONFLICTS = 20


class Lane(threading.Thread):
    def __init__(self, backlog: Backlog, uplink: Uplink, tally: Tally, *, live: bool) -> None:
        # A stop may come at any moment: the hub has acknowledged all that it keeps.
        super().__init__(daemon=True)
        self.backlog, self.uplink, self.tally, self.live = backlog, uplink, tally, live
        self._batch: dict[str, tuple[Source, Outgoing]] = {}
        self._size = 0
        self._read: list[Source] = []  # to be released once the batch is sent
        self._interrupted: dict[Source, bool] = {}  # and whether to take it up again
        self._conflicts: Counter[Source] = Counter()

    def run(self) -> None:
        try:
            while True:
                sources = self.backlog.take(live=self.live, wait=not self._read)
                for source in sources:
                    if self.backlog.claim(source):
                        self._gather(source)
                if self.live or not sources:
                    self._flush()
        except Exception as error:
            self.backlog.fail(error)

    def _gather(self, source: Source) -> None:
        source.problem = ""
        try:
            for outgoing in source.pieces(self.uplink.positions.of(source.key)):
                if outgoing.piece.path in self._batch or self._size + outgoing.size > 1.5 * UPLOAD_BYTES:
                    self._flush()
                if source in self._interrupted:
                    break
                self._batch[outgoing.piece.path] = source, outgoing
                self._size += outgoing.size
                if self._size >= UPLOAD_BYTES or len(self._batch) == limits.MAX_UPLOAD_PIECES:
                    self._flush()
        except FileNotFoundError:
            pass  # agents delete and move their files
        except Failure:
            raise
        except Exception as error:  # whatever one file does to a reader, the others still import
            source.problem = cause_of(error)
        self._read.append(source)

    def _flush(self) -> None:
        if self._batch:
            self._send(list(self._batch.values()))
        self._batch, self._size = {}, 0
        for source in self._read:
            again = self._interrupted.pop(source, False)
            receipts = self.uplink.positions.of(source.key).values()
            if not again:
                self._conflicts.pop(source, None)
                # Once only, so that a later append does not undo the owner's unsharing.
                source.share = source.share and not any(receipt.session_ids for receipt in receipts)
                self.tally.judge(source, receipts)
            self.backlog.release(source, again=again)
        self._read = []

    def _send(self, batch: list[tuple[Source, Outgoing]]) -> None:
        try:
            receipts = self.uplink.send(
                Upload([outgoing.piece for _, outgoing in batch], backfill=not self.live)
            )
        except Refused as error:
            if error.status not in ABOUT_A_PIECE:
                raise
            if len(batch) == 1:
                self._give_up(batch[0][0], f"the hub did not take it: {error}")
            else:
                self._send(batch[: len(batch) // 2])
                self._send(batch[len(batch) // 2 :])
            return
        by_path = {receipt.path: receipt for receipt in receipts}
        for source, outgoing in batch:
            self._acknowledge(source, outgoing, by_path[outgoing.piece.path])

    def _acknowledge(self, source: Source, outgoing: Outgoing, receipt: Receipt) -> None:
        if receipt.outcome == Outcome.STORED:
            self.backlog.advance(source, outgoing.size)
            self.tally.stored(outgoing, receipt)
        elif receipt.outcome == Outcome.PURGED or self._conflicts[source] < MAX_CONFLICTS:
            self._conflicts[source] += 1
            self._interrupted[source] = True
        else:
            self._give_up(
                source, "the hub keeps asking for another part of it; is a second collector running?"
            )

    def _give_up(self, source: Source, cause: str) -> None:
        source.problem = cause
        self._interrupted[source] = False
