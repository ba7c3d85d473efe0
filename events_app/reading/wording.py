"""How far an ending's words lean towards needing a person. `scripts/weigh_wording.py` fits the weights."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path

from events_app.reading.sentences import Sentence

WEIGHTS = Path(__file__).with_name("wording.tsv")
# The weights were fitted on short replies, and take long explanations for blockers.
FITTED_CHARS = 500
LAST_SENTENCES = 6
STEM_CHARS = 6
# In cross-validation, 1 in 100 endings that need a person lean less, and 1.5 in 100 of the others lean more.
NEEDS_NOBODY = -2.3
NEEDS_SOMEONE = 1.3

_WORD = re.compile(r"[a-z']+|\?")


def lean(ending: list[Sentence]) -> float:
    """The log of the odds."""
    weights = _weights()
    return sum(weights.get(feature, 0) for feature in features(ending))


def features(ending: list[Sentence]) -> set[str]:
    """Stems, and pairs of them. Every ending has "^", whose weight is therefore the starting odds."""
    found = {"^"}
    for sentence in ending[-LAST_SENTENCES:]:
        stems = ["^", *(word[:STEM_CHARS] for word in _WORD.findall(sentence.words))]
        found.update(stems, map(" ".join, pairwise(stems)))
    return found


@cache
def _weights() -> dict[str, float]:
    rows = (line.split("\t") for line in WEIGHTS.read_text().splitlines())
    return {feature: float(weight) for feature, weight in rows}
