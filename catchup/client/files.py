"""Where the client keeps its files, and how it starts itself. Light on imports, because hooks load it."""

import sys
from pathlib import Path

import platformdirs


def config_dir() -> Path:
    return platformdirs.user_config_path("catchup-client", appauthor=False)


def state_dir() -> Path:
    return platformdirs.user_state_path("catchup-client", appauthor=False)


def python_command(module: str, *arguments: str) -> list[str]:
    # -P keeps the working folder, which may be anyone's repository, off the import path.
    return [Path(sys.executable).as_posix(), "-P", "-m", module, *arguments]
