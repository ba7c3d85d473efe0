import os
import secrets
import tempfile
from contextlib import suppress

from catchup.server.paths import data_dir


def secret_key() -> str:
    """Made on first use and kept in the data folder."""
    path = data_dir() / "secret-key"
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            # A link never replaces a file, so processes that start together agree on one key.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
