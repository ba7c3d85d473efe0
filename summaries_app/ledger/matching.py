"""Tells from their words alone that a later result settles an open item. In doubt, the item stays open."""

import re
from functools import lru_cache

from summaries_app.ledger.values import Statement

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
    problem issue bug need needs needed waiting awaits refused denied expired down stuck""".split()  # noqa: SIM905
)


def settles(result: Statement, item: Statement, *, needs_fix: bool) -> bool:
    """`needs_fix` is for a blocker, which mere work on the same subject does not end."""
    if _NOT_FIXED.search(result.text):
        return False
    if needs_fix and not (_FIXED.search(result.text) or _FIXED.search(result.quote)):
        return subject(result.text) == subject(item.text) != frozenset()
    return _names(subject(result.text), subject(item.text))


def _names(result: frozenset[str], item: frozenset[str]) -> bool:
    numbers = {word for word in item if any(map(str.isdigit, word))}
    if numbers - result and any(map(str.isdigit, "".join(result - item))):
        return False  # "shard 2" is not "shard 3"
    shared = len(result & item)
    return shared > 0 and (shared >= ENOUGH * len(item) or (shared >= 2 and result <= item))


@lru_cache(maxsize=8192)
def subject(text: str) -> frozenset[str]:
    words = _TOKEN.findall(_FIXED.sub(" ", text).lower())
    return frozenset(_stem(word) for word in words if word not in _FILLER)


def _stem(word: str) -> str:
    return re.sub(r"(?<=[a-z]{3})(?:ing|ed|es|e|s)$", "", word)
