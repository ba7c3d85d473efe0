"""Text as search sees it: words without case, accents or punctuation. Each CJK character is a word."""

import re
import unicodedata
from typing import NamedTuple

MAX_WORD_CHARS = 64
# Past this, each word is kept once, so it is found alone but not in a phrase.
PHRASE_CHARS = 100_000
# PostgreSQL's limit is a megabyte.
MAX_INDEXED_CHARS = 240_000
MAX_TERMS = 12
SNIPPET_CHARS = 200

_CJK = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
_UNSPACED = re.compile(f"([{_CJK}])")
# "parseConfigFile" also holds "ConfigFile" and "File".
_HUMP = re.compile(r"([A-Z])(?<=[a-z0-9].)(?=([A-Za-z0-9]{0,40}+)(?![A-Za-z0-9]))")
_TERM = re.compile(r'["“”]([^"“”]*)["“”]|(\S+)')
_SPACE = re.compile(r"\s+")
_UNMARKED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ"}


class _Folding(dict[int, str]):
    """One character for each, so that a place in the folded text is the same place in the original."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if unicodedata.category(character)[0] not in "LNM":
            folded = " "
        elif _UNSPACED.match(character):
            folded = character
        else:
            base = unicodedata.normalize("NFKD", character).lower()[0]
            folded = base if base.isalnum() else character
        return self.setdefault(code, _UNMARKED.get(folded, folded))


_FOLDING = _Folding()


class Term(NamedTuple):
    """Words that must follow one another. Unless it was quoted, the last may be only the start of a word."""

    words: list[str]
    exact: bool

    @property
    def needle(self) -> str:
        """What `indexed` holds if the term matches."""
        return f" {' '.join(self.words)}{' ' * self.exact}"


def indexed(text: str) -> str:
    """The text's words, each between spaces. Empty if it has none."""
    words = _words(text[:PHRASE_CHARS])
    if len(text) > PHRASE_CHARS:
        words += dict.fromkeys(_words(text[PHRASE_CHARS - MAX_WORD_CHARS :]))
    words += dict.fromkeys((first + rest).lower() for first, rest in _HUMP.findall(text))
    return f" {' '.join(words)[:MAX_INDEXED_CHARS].rstrip()} " if words else ""


def terms(query: str) -> list[Term]:
    found = (Term(_words(phrase or loose), bool(phrase)) for phrase, loose in _TERM.findall(query))
    return [term for term in found if term.words][:MAX_TERMS]


def snippet(text: str, wanted: list[Term]) -> tuple[str, list[tuple[int, int]]]:
    """One line from around the best match, and where in that line the terms stand."""
    text = unicodedata.normalize("NFC", text)
    pattern = "|".join(" *".join(term.words) for term in sorted(wanted, key=lambda term: -len(term.needle)))
    folded = text.translate(_FOLDING)
    spans = [match.span() for match in re.finditer(pattern, folded) if _starts_word(text, match.start())]

    def variety(first: int) -> int:
        near = spans[first : first + MAX_TERMS]
        return len({folded[a:b] for a, b in near if b <= spans[first][0] + SNIPPET_CHARS * 3 // 4})

    anchor = spans[max(range(min(len(spans), 50)), key=variety)][0] if spans else 0
    start = max(min(anchor - SNIPPET_CHARS // 4, len(text) - SNIPPET_CHARS), 0)
    start = start and max(folded.find(" ", start, anchor) + 1, start)
    end = start + SNIPPET_CHARS
    line, marks, position = "…" * (start > 0), [], start
    for first, last in ((a, min(b, end)) for a, b in spans if start <= a < end):
        line += _SPACE.sub(" ", text[position:first])
        marked = _SPACE.sub(" ", text[first:last])
        marks.append((len(line), len(line) + len(marked)))
        line, position = line + marked, last
    return line + _SPACE.sub(" ", text[position:end]).rstrip() + "…" * (end < len(text)), marks


def _words(text: str) -> list[str]:
    if text.isascii():
        words = text.translate(_FOLDING).split()
    else:
        words = " ".join(_UNSPACED.split(unicodedata.normalize("NFC", text).translate(_FOLDING))).split()
    if words and max(map(len, words)) > MAX_WORD_CHARS:
        return [word[:MAX_WORD_CHARS] for word in words]
    return words


def _starts_word(text: str, at: int) -> bool:
    before = text[at - 1] if at else " "
    return not before.isalnum() or text[at].isupper() or bool(_UNSPACED.search(text, at - 1, at + 1))
