"""How a reply in prose ends its turn: with a question, with a blocker, or with the work done."""

import re
from itertools import islice

from events_app.reading import phrases, wording
from events_app.reading.sentences import Sentence, split, without_code
from events_app.values import EventType

# What a reply asks of its reader comes at its end.
ENDING_CHARS = 1200
GIST_CHARS = 200

_QUESTION_MARK = re.compile(r"[?？؟]\W{0,4}$")


def judge(reply: str) -> tuple[EventType, str]:
    """The kind of ending, and the words that show it."""
    prose = without_code(reply)
    ending = sentences_of(prose)
    verdict = _by_rule(ending)
    is_asked_outright = verdict and any(
        _is_question(each.words) and phrases.ADDRESSED.search(each.words) for each in ending
    )
    if len(prose) <= wording.FITTED_CHARS and not is_asked_outright:
        verdict = _weighed(ending, verdict)
    return verdict or (EventType.COMPLETED, gist(prose))


def sentences_of(prose: str) -> list[Sentence]:
    return list(split(_last_lines(prose)))


def _by_rule(ending: list[Sentence]) -> tuple[EventType, str] | None:
    if asked := [each for at, each in enumerate(ending) if _asks(ending, at)]:
        return EventType.NEEDS_DECISION, " ".join(each.text for each in asked[:3])
    if stopped := next((each for at, each in enumerate(ending) if _stops(ending, at)), None):
        return EventType.BLOCKED, stopped.text
    if review := next((each for each in ending if phrases.REVIEW.search(each.words)), None):
        return EventType.NEEDS_REVIEW, review.text
    return None


def _weighed(ending: list[Sentence], verdict: tuple[EventType, str] | None) -> tuple[EventType, str] | None:
    """The rules' verdict, unless the wording leans far the other way."""
    lean = wording.lean(ending)
    if verdict or lean <= wording.NEEDS_SOMEONE:
        return verdict if lean >= wording.NEEDS_NOBODY else None
    telling = max(ending, key=lambda each: wording.lean([each]))
    return EventType.NEEDS_DECISION if _is_question(telling.words) else EventType.BLOCKED, telling.text


def gist(prose: str) -> str:
    """Its first sentences that say something, as plain text."""
    text, opening = "", list(islice(split(without_code(prose[: GIST_CHARS * 5])), 8))
    for each in [each for each in opening if not phrases.FILLER.match(each.words)] or opening:
        ends = ":" if each.heading else "" if each.words[-1] in ".!?:。！？" else ";"
        text += f" {each.text}{ends}"
        if len(text) > GIST_CHARS // 2:
            break
    return text.strip(" :;")


def _last_lines(prose: str) -> str:
    """Whole lines where it can, as a cut line may start inside a quotation."""
    if len(prose) <= ENDING_CHARS:
        return prose
    tail = prose.rstrip()[-ENDING_CHARS:]
    return tail.partition("\n")[2] or tail


def _asks(ending: list[Sentence], at: int) -> bool:
    words = ending[at].words
    if _is_question(words):
        return not phrases.COURTESY.search(words) and _awaits_answer(ending, at)
    return bool(phrases.REQUEST.search(words)) and not (_is_reported(words) or phrases.COURTESY.search(words))


def _is_question(words: str) -> bool:
    return bool(_QUESTION_MARK.search(words))


def _awaits_answer(ending: list[Sentence], at: int) -> bool:
    """As against a rhetorical question, which its author goes on to answer."""
    question, after = ending[at], ending[at + 1 :]
    statements = [each for each in after if not (_is_aside(each) or _is_question(each.words))]
    if _is_reported(question.words) or (after and phrases.ANSWER.search(after[0].words)):
        return False
    if phrases.ADDRESSED.search(question.words):
        return True
    if after and (question.heading or phrases.RHETORICAL.match(question.words)):
        return not question.heading and not statements and not after[0].listed
    lead_in = [each for each in ending[:at] if not each.listed][-1:] if question.listed else []
    if not statements or any(phrases.UNSURE.search(each.words) for each in lead_in + statements[:2]):
        return True
    # A remark or two after a question give its context. More, or a success, are its answer.
    is_answered = len(statements) > 2 or any(phrases.RECOVERY.search(each.words) for each in statements)
    return not question.listed and not is_answered


def _is_reported(words: str) -> bool:
    """As in "the form now says: please enter a name", which asks nothing of the reader."""
    return any(verb in words for verb in ("says: ", "reads: ", "shows: ", "asks: ", "prints: "))


def _is_aside(sentence: Sentence) -> bool:
    """An option to choose from, a remark in brackets or a sign-off."""
    return sentence.listed or sentence.words.startswith(("(", "option ", "thank"))


def _stops(ending: list[Sentence], at: int) -> bool:
    words = ending[at].words
    if phrases.STOPPED.search(words):
        return not phrases.HARMLESS.match(words)
    setback = phrases.SETBACK.search(words)
    if not setback or phrases.HARMLESS.search(words):
        return False
    rest = [words[setback.end() :], *(each.words for each in ending[at + 1 :])]
    return not any(map(phrases.RECOVERY.search, rest))
