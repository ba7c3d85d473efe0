"""Talks to the hub through outages."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

import msgspec

from catchup.client import login, terminal
from catchup.client.collector.receipts import ROUTE, Positions
from catchup.client.connection import Connection
from catchup.client.errors import Refused, Unreachable
from sessions_app.protocol import MEDIA_TYPE, Outcome, Receipt, Receipts, Upload

Result = TypeVar("Result")

ANSWER_SECONDS = 120
LONGEST_PAUSE_SECONDS = 5
# How long a single push waits for a hub: briefly if it never answered, longer if it is restarting.
FIRST_CONTACT_SECONDS = 2
OUTAGE_SECONDS = 60
SERVER_ERROR_ATTEMPTS = 3


class Uplink:
    """Each thread that uses it gets a connection of its own."""

    def __init__(self, *, patient: bool) -> None:
        self.login = login.current()
        self.patient = patient
        self.positions = Positions()
        # Set when the hub may have gone back to a backup.
        self.in_doubt = threading.Event()
        self._local = threading.local()
        self._answered = self._down = False

    @property
    def connection(self) -> Connection:
        if getattr(self._local, "login", None) != self.login:
            self._local.login, self._local.connection = self.login, Connection(self.login, ANSWER_SECONDS)
        return self._local.connection

    def fetch_positions(self) -> None:
        self.positions = self._persist(lambda: Positions.fetch(self.connection))
        self.in_doubt.clear()

    def send(self, upload: Upload) -> list[Receipt]:
        body = msgspec.msgpack.encode(upload)
        answer = self._persist(lambda: self.connection.request("POST", ROUTE, body, MEDIA_TYPE))
        receipts = self.connection.decode(answer, Receipts).receipts
        starts = {piece.path: (piece.generation, piece.offset) for piece in upload.pieces}
        for receipt in receipts:
            self.positions.note(receipt)
            if (
                receipt.outcome == Outcome.CONFLICT
                and (receipt.generation, receipt.offset) < starts[receipt.path]
            ):
                self.in_doubt.set()
        return receipts

    def _persist(self, attempt: Callable[[], Result]) -> Result:
        pause, waited, server_errors = 0.1, 0.0, 0
        while True:
            try:
                result = attempt()
            except Refused as error:
                server_errors += 1
                if error.status < 500 or server_errors == SERVER_ERROR_ATTEMPTS:
                    raise
            except Unreachable as error:
                waited = waited or time.monotonic()
                patience = OUTAGE_SECONDS if self._answered else FIRST_CONTACT_SECONDS
                if not self.patient and time.monotonic() - waited + pause > patience:
                    raise
                self._note_outage(error, pause)
            else:
                if self._down:
                    self._down = False
                    terminal.warn("The hub is back.")
                self._answered = True
                return result
            time.sleep(pause)
            pause = min(pause * 2, LONGEST_PAUSE_SECONDS)

    def _note_outage(self, error: Unreachable, pause: float) -> None:
        self.in_doubt.set()
        if pause > 1 and not self._down:
            self._down = True
            terminal.warn(f"{error} Trying again until it answers.")
        # A hub on this machine may come back on another port.
        self.login = login.current()
