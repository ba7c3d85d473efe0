"""The client's own files. Light on imports, because hooks load it."""

import os
from pathlib import Path

import platformdirs


def config_dir() -> Path:
    return platformdirs.user_config_path("catchup-client", appauthor=False)


def state_dir() -> Path:
    return platformdirs.user_state_path("catchup-client", appauthor=False)


def write_atomically(path: Path, data: bytes) -> None:
    """A new file is private. An existing one keeps its permissions, and a symbolic link stays one."""
    path = path.resolve()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.touch(mode=0o600)
    draft.write_bytes(data)
    if path.exists():
        draft.chmod(path.stat().st_mode)
    draft.replace(path)
