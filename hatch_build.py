"""Records the commit in a wheel or source archive, for `catchup --version`."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class RecordCommit(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # A wheel built from a source archive already has the file, and a checkout asks git.
        if version == "editable" or not Path(self.root, ".git").exists():
            return
        self.scratch = tempfile.TemporaryDirectory()
        record = Path(self.scratch.name, "COMMIT")
        record.write_bytes(subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=self.root)[:12])
        build_data["force_include"][str(record)] = "catchup/COMMIT"
