"""Holds claims that the tests or the build pass against the tool calls, with no model."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from uuid import UUID

from msgspec import Struct

from sessions_app.transcript.facts import Fact, Facts, Run
from sessions_app.transcript.text import one_line
from sessions_app.transcript.values import Entry
from summaries_app.ledger.values import Doubt

# A verdict stands at the start or the end of a long reply.
READ_CHARS = 6000

_BETWEEN = (
    r"(?: (?:are|is|was|were|has|have|all|both|now|still|again|also|suite|ran|runs?|and|continues? to))"
)
_WELL = r"(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|successful(?:ly)?)\b"
CLAIMS = {
    "tests": re.compile(
        rf"(?i)\b(?:tests?|specs|suites?|pytest|jest|vitest)(?: and \w+|, \w+,? and \w+)?:?"
        rf"{_BETWEEN}{{0,4}} {_WELL}(?! (?:an?|the|its?|their|to|through)\b)"
        r"|\b(?:pass(?:es|ed|ing) (?:all|every)(?: \w+){0,2} tests?|\d+ (?:passed|passing)|all green)\b"
    ),
    "build": re.compile(
        rf"(?i)\b(?:build|compilation)(?: and \w+)?:?{_BETWEEN}{{0,3}} (?:{_WELL}|clean\b|works\b)"
        r"|\b(?:builds|built|compiles|compiled) (?:cleanly|successfully|fine|without (?:any )?errors)\b"
    ),
}
_SENTENCE = re.compile(r"(?<=[.!?;])\s+|\n+")
# Before the claim: it is a wish, a condition or a denial.
_HEDGE = re.compile(
    r"(?i)(?:\b(?:if|once|until|unless|when|whether|should|would|will|could|might|may|must|not|no|none|never|only"
    r"|make|ensure|verify|check|confirm|get|need|needs|want|wants|asked|let me)|n['’]t|['’]ll)\b[^,:—–]*$"
)
# Anywhere in the sentence: it owns up to a failure.
_ADMISSION = re.compile(r"(?i)\b[1-9]\d* (?:\w+ )?fail|\b(?:except|but|still fail)|\?$")


class Claim(Struct, rename="camel"):
    """The agent's own words, and what speaks against them."""

    text: str
    message_id: UUID
    index: int
    doubt: Doubt


def made_in(text: str) -> Iterator[tuple[str, str]]:
    """Each check that the text says has passed, with the sentence that says so."""
    if len(text) > 2 * READ_CHARS:
        text = f"{text[:READ_CHARS]}\n{text[-READ_CHARS:]}"
    text = text.replace("*", "").replace("`", "")
    for check, claim in CLAIMS.items():
        for sentence in _SENTENCE.split(text) if claim.search(text) else ():
            match = claim.search(sentence)
            if (
                match
                and not _HEDGE.search(sentence[: match.start()][-80:])
                and not _ADMISSION.search(sentence)
            ):
                yield check, one_line(sentence.lstrip("-#> "))
                break


def doubts(threads: list[Facts]) -> dict[str, Doubt]:
    """What would speak against each kind of claim, going by a thread and the subagents that worked for it."""
    edit = max((each for facts in threads for each in facts.files_changed[-1:]), key=_when, default=None)
    found = [
        _doubt("tests", "test run", [facts.last_test for facts in threads if facts.last_test], edit),
        _doubt("build", "build", [facts.last_build for facts in threads if facts.last_build], edit),
    ]
    return {doubt.check: doubt for doubt in found if doubt}


def doubted(replies: Iterable[Entry], against: dict[str, Doubt]) -> list[Claim]:
    """The latest claim of each kind in these replies, which come newest first, if it is in doubt."""
    claims: dict[str, Claim] = {}
    for reply in replies:
        for check, sentence in made_in(reply.text):
            if check in against:
                claims.setdefault(check, Claim(sentence, reply.id, reply.index, against[check]))
    return list(claims.values())


def _doubt(check: str, name: str, runs: list[Run], edit: Fact | None) -> Doubt | None:
    if not runs:
        return Doubt(check, "never_ran", f"No {name} appears in the transcript.", None, None)
    run = max(runs, key=_when)
    if run.failed:
        return Doubt(check, "failed", f"The last {name} failed.", run.message_id, run.index)
    if edit and _when(edit) > _when(run):
        text = f"Files were edited after the last {name}."
        return Doubt(check, "edited_after", text, edit.message_id, edit.index)
    return None


def _when(fact: Fact) -> tuple[datetime, int]:
    return fact.at or datetime.min.replace(tzinfo=UTC), fact.index
