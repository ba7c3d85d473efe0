"""Files that are one JSON object rather than lines."""

import json
from pathlib import Path

from config import limits
from sessions_app.readers.fields import Record

OPENING_BYTES = 4096


def opening_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(OPENING_BYTES)


def load(text: str) -> Record:
    """`json` rather than msgspec, which refuses a whole file for one lone surrogate."""
    try:
        value = json.loads(text, strict=False, parse_constant=lambda name: None)
    except RecursionError:
        raise ValueError(f"it nests deeper than MAX_NESTING ({limits.MAX_NESTING})") from None
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    return value


def load_file(path: Path) -> Record:
    return load(path.read_text("utf-8-sig", errors="replace"))


def line(record: Record) -> bytes:
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
