"""Transcript text made fit to store and show."""

import re
from datetime import UTC, datetime

from xxhash import xxh3_64_hexdigest

ANSI = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()][0-9A-Za-z]|[@-_]|)")
MARKUP = re.compile(r"\*\*|`+|(?:^|(?<= ))#{1,6} ")
# Outside these years a time is junk, and may not survive date arithmetic.
PLAUSIBLE_YEARS = range(2000, 2200)
MAX_LABEL_CHARS = 200


def clean(text: str, limit: int) -> str:
    """Without NUL, which PostgreSQL refuses, or terminal escapes, and with the middle cut if too long."""
    if "\x1b" in text:
        text = ANSI.sub("", text)
    if "\0" in text:
        text = text.replace("\0", "")
    if len(text) > limit:
        half = limit // 2
        return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[-half:]}"
    return text


def one_line(text: str, width: int = 200) -> str:
    line = " ".join(clean(text.lstrip()[: width * 8], width * 8).split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def unmarked(line: str) -> str:
    """A line of Markdown without the marks of bold, code and headings."""
    return MARKUP.sub("", line)


def moment(value: object) -> datetime | None:
    """An ISO time, or seconds or milliseconds since 1970. Anything else is None."""
    try:
        if isinstance(value, str):
            time = datetime.fromisoformat(value)
        elif isinstance(value, int | float):
            time = datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        else:
            return None
    except (ValueError, OverflowError, OSError):
        return None
    if time.year not in PLAUSIBLE_YEARS:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def label(text: str) -> str:
    """An id or a name, made safe to store and index while staying as distinct as it was."""
    if len(text) <= MAX_LABEL_CHARS and text.isprintable():
        return text
    return f"{one_line(text, MAX_LABEL_CHARS - 20)}~{xxh3_64_hexdigest(text.encode(errors='replace'))}"
