"""A Markdown reply as the sentences that its author says in their own voice."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)", re.DOTALL | re.MULTILINE)
_QUOTED = re.compile(r'`[^`]{1,300}`|"[^"]{1,300}"|“[^”]{1,300}”|(?<!\w)\'[^\']{1,80}\?\'|://\S*[^\s.,?)]')
_MARKER = re.compile(r"(?:(#{1,6})|[-*+•]|\d{1,2}[.)]|\(?[A-Da-d][.)]) +")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^\s()]{1,500}\)")
_BOUNDARY = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.) +|(?<=[。！？])")


class Sentence(NamedTuple):
    text: str
    words: str  # in lower case, with code, quotations and URLs blanked
    listed: bool
    heading: bool


def without_code(reply: str) -> str:
    return _FENCE.sub("", reply) if "```" in reply or "~~~" in reply else reply


def split(prose: str) -> Iterator[Sentence]:
    """Block quotes and tables are left out."""
    for raw in prose.replace("**", "").replace("’", "'").splitlines():
        line = raw.strip()
        if not line or line.startswith((">", "|", "---")):
            continue
        marker = _MARKER.match(line)
        heading = bool(marker and marker[1])
        line = line[marker.end() :] if marker else line
        line = _LINK.sub(r"\1", line) if "](" in line else line
        # Blanking keeps the length, so that one position serves both texts.
        blanked = _QUOTED.sub(lambda match: "x" * len(match[0]), line)
        start = 0
        for end in [*(boundary.end() for boundary in _BOUNDARY.finditer(blanked)), len(line)]:
            if words := blanked[start:end].lower().strip(" *_"):
                yield Sentence(line[start:end].strip(), words, bool(marker) and not heading, heading)
            start = end
