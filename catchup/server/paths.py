"""Where a hub keeps things. Free of Django, so that the client can find a hub on its own machine."""

import os
import tempfile
from pathlib import Path

import platformdirs


def data_dir() -> Path:
    chosen = os.environ.get("CATCHUP_DATA_DIR")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_data_path("catchup", False)


def cache_dir() -> Path:
    if chosen := os.environ.get("CATCHUP_CACHE_DIR"):
        return Path(chosen).expanduser().absolute()
    # Under root, PostgreSQL runs as a user who cannot enter root's home folder.
    return Path("/var/cache/catchup") if is_root() else platformdirs.user_cache_path("catchup", False)


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def write_private(path: Path, content: bytes) -> None:
    """Replace a file in one step with one that only its owner can read."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)
