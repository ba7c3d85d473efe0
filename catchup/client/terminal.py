"""Output. Whatever came from a transcript or a hub passes through here, so it cannot drive the terminal."""

import codecs
import json
import re
import sys
from collections.abc import Iterable

# Whole escape sequences where they are well formed, then every control but tab and newline, then the
# characters that reorder text.
_UNSAFE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def safe(text: object) -> str:
    return _UNSAFE.sub("", str(text))


def safe_line(text: object) -> str:
    return " ".join(safe(text).split())


def say(text: object) -> None:
    print(safe(text), flush=True)


def warn(text: object) -> None:
    # One write, so that lines from several threads do not mix.
    sys.stderr.write(f"{safe(text)}\n")


def show(result: object) -> None:
    """Text as it is, and anything else as JSON, in which every control character is escaped."""
    say(result if isinstance(result, str) else json.dumps(result, indent=2).replace("\x7f", "\\u007f"))


def relay(chunks: Iterable[bytes]) -> None:
    """Long text as it arrives, in UTF-8 whatever the locale."""
    for text in codecs.iterdecode(chunks, "utf-8", "replace"):
        sys.stdout.buffer.write(safe(text).encode())


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
