"""Finds the files that may be transcripts, by name alone."""

import fnmatch
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from catchup.client.collector.opening import COMPRESSED, plain_name
from sessions_app.readers import READERS
from sessions_app.readers.base import Reader

NEVER_ENTERED = {".git", "node_modules"}


class Root:
    """A folder to search, or one file, and the formats to expect there."""

    def __init__(self, path: Path, readers: Sequence[type[Reader]], *, named: bool) -> None:
        self.path = str(path.resolve())
        self.named = named
        self._patterns = {
            reader: re.compile("|".join(map(fnmatch.translate, reader.patterns))) for reader in readers
        }

    def holds(self, path: str) -> bool:
        if not path.startswith(self.path.rstrip(os.sep) + os.sep):
            return path == self.path
        return NEVER_ENTERED.isdisjoint(Path(path[len(self.path) :]).parts)

    def readers_for(self, path: str) -> list[type[Reader]]:
        if path == self.path:
            return list(self._patterns)
        name = plain_name(path.rpartition(os.sep)[2])
        matching = [reader for reader, pattern in self._patterns.items() if pattern.match(name)]
        # In a folder of the user's own, such as one of exports, a name says nothing of the agent.
        return list(self._patterns) if matching and self.named else matching


def agent_roots() -> list[Root]:
    readers = defaultdict(list)
    for reader in READERS.values():
        for folder in reader.folders(os.environ, Path.home()):
            readers[folder].append(reader)
    return [Root(folder, each, named=False) for folder, each in readers.items()]


def named_roots(paths: Sequence[Path]) -> list[Root]:
    return [Root(path.expanduser(), list(READERS.values()), named=True) for path in paths]


def walk(top: str, on_error: Callable[[OSError], None]) -> Iterator[str]:
    """Every file at or below a path. Links to folders are followed, each folder once."""
    if not Path(top).is_dir():
        yield top
        return
    visited = set()
    for folder, inner, names in os.walk(top, onerror=on_error, followlinks=True):
        real = os.path.realpath(folder)
        inner[:] = [] if real in visited else [name for name in inner if name not in NEVER_ENTERED]
        if real not in visited:
            visited.add(real)
            yield from (f"{folder.rstrip(os.sep)}{os.sep}{name}" for name in names)


def has_better_twin(path: str) -> bool:
    """Whether the same transcript is also there in a form that is preferred: plain first."""
    if not path.endswith(COMPRESSED):
        return False
    forms = [plain_name(path) + suffix for suffix in ("", *COMPRESSED)]
    return any(Path(form).exists() for form in forms[: forms.index(path)])
