from collections import defaultdict
from urllib.parse import urlsplit

from catchup.client.connection import Connection
from sessions_app.protocol import Receipt, Receipts

ROUTE = "/api/uploads"


class Positions:
    """Where the hub stands in each of this device's files, as last heard."""

    def __init__(self) -> None:
        self._by_file: dict[str, dict[str, Receipt]] = defaultdict(dict)

    @classmethod
    def fetch(cls, connection: Connection) -> "Positions":
        positions = cls()
        path = ROUTE
        while path:
            page = connection.decode(connection.request("GET", path), Receipts)
            for receipt in page.receipts:
                positions.note(receipt)
            path = f"{ROUTE}?{urlsplit(page.next).query}" if page.next else ""
        return positions

    def note(self, receipt: Receipt) -> None:
        # A "#" may also be part of a file's own name, so the receipt is filed under each reading.
        self._by_file[receipt.path][receipt.path] = receipt
        if "#" in receipt.path:
            self._by_file[receipt.path.rpartition("#")[0]][receipt.path] = receipt

    def of(self, key: str) -> dict[str, Receipt]:
        """The receipts of a file, or of the documents in it, by path."""
        return dict(self._by_file.get(key, ()))
