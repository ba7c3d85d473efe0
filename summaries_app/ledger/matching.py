"""Tells from their words alone that a later result settles an open item. In doubt, the item stays open."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from summaries_app.ledger.values import Section, Statement

# The share of an open item's subject that the result must name.
ENOUGH = 0.7

_TOKEN = re.compile(r"\w+(?:[-./']\w+)*")
_FIXED = re.compile(
    r"(?i)\b(?:fix(?:ed|es)|(?:re)?solved|unblocked|restored|repaired|cleared|corrected|recovered|granted"
    r"|provided|supplied|renewed|rotated|approved|answered|installed|succeed(?:s|ed)|pass(?:es|ed|ing)?"
    r"|works|green|no longer)\b"
)
_NOT_FIXED = re.compile(
    r"(?i)\b(?:still|not|never|yet|unable|cannot|remains?|pending|partial(?:ly)?|partly|tried|attempt(?:ed)?"
    r"|unresolved|except|but|until|once|should|will|would)\b|n['’]t\b"
)
# Words that say how a thing stands, and not which thing it is.
_FILLER = frozenset(
    """a an the of to in on at by for from with and or is are was were be been has have had it its this that
    as so now again because due when after before no not cannot can't could unable agent person user we i
    fail fails failed failing failure error errors broken breaks blocked blocker blocks blocking missing
    problem issue bug need needs needed waiting awaits refused denied expired down stuck
    reach unreachable unavailable""".split()  # noqa: SIM905
)


class _Result(NamedTuple):
    position: int
    subject: frozenset[str]
    is_fix: bool


class Results:
    """Finished work, filed under each word of its subject."""

    def __init__(self, results: Iterable[tuple[int, Statement]]) -> None:
        self._by_word: dict[str, list[_Result]] = defaultdict(list)
        for position, said in results:
            if not _NOT_FIXED.search(said.text):
                result = _Result(
                    position, subject(said.text), bool(_FIXED.search(f"{said.text} {said.quote}"))
                )
                for word in result.subject:
                    self._by_word[word].append(result)

    def settle(self, position: int, item: Statement) -> bool:
        about = subject(item.text)
        # Mere work on the same subject finishes a step of the plan, but does not end a blocker.
        needs_fix = item.section == Section.BLOCKERS
        return any(
            _names(result.subject, about) if result.is_fix or not needs_fix else result.subject == about
            for word in about
            for result in self._by_word.get(word, ())
            if result.position > position
        )


def _names(result: frozenset[str], item: frozenset[str]) -> bool:
    shared = len(result & item)
    if shared < ENOUGH * len(item) and not (shared >= 2 and result <= item):
        return False
    # "Shard 2" is not "shard 3".
    return not all(any(map(str.isdigit, "".join(rest))) for rest in (item - result, result - item))


@lru_cache(maxsize=8192)
def subject(text: str) -> frozenset[str]:
    words = _TOKEN.findall(_FIXED.sub(" ", text).lower())
    return frozenset(_stem(word) for word in words if word not in _FILLER)


def _stem(word: str) -> str:
    return re.sub(r"(?<=[a-z]{3})(?:ing|ed|es|e|s)$", "", word)
