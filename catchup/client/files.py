"""The client's own files. Light on imports, because hooks load it."""

from pathlib import Path

import platformdirs


def config_dir() -> Path:
    return platformdirs.user_config_path("catchup-client", appauthor=False)


def state_dir() -> Path:
    return platformdirs.user_state_path("catchup-client", appauthor=False)
