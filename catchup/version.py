"""Which Catchup this is."""

import subprocess
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

PACKAGE = Path(__file__).parent


def describe() -> str:
    """Such as `0.1.0 (commit 1a2b3c4)`."""
    return f"{version('catchup')} (commit {commit() or 'unknown'})"


def commit() -> str | None:
    """Read from git in a checkout, and from the file that the build leaves in a wheel."""
    if (PACKAGE.parent / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            command = ["git", "-C", str(PACKAGE.parent), "rev-parse", "HEAD"]
            return subprocess.run(command, capture_output=True, text=True, check=True).stdout[:12]
    with suppress(FileNotFoundError):
        return (PACKAGE / "COMMIT").read_text()
    return None
