"""How a reply in prose ends its turn: with a question, with a blocker, or with the work done."""

from itertools import islice

from events_app.reading import phrases
from events_app.reading.sentences import Sentence, split, without_code
from events_app.values import EventType

# What a reply asks of its reader comes at its end.
ENDING_CHARS = 1200
GIST_CHARS = 200


def judge(reply: str) -> tuple[EventType, str]:
    """The kind of ending, and the words that show it."""
    prose = without_code(reply)
    ending = list(split(_last_lines(prose)))
    if asked := [each for at, each in enumerate(ending) if _asks(ending, at)]:
        return EventType.NEEDS_DECISION, " ".join(each.text for each in asked[:3])
    if stopped := next((each for at, each in enumerate(ending) if _stops(ending, at)), None):
        return EventType.BLOCKED, stopped.text
    if review := next((each for each in ending if phrases.REVIEW.search(each.words)), None):
        return EventType.NEEDS_REVIEW, review.text
    return EventType.COMPLETED, gist(prose)


def gist(prose: str) -> str:
    """Its opening sentences, as plain text."""
    text = ""
    for each in islice(split(without_code(prose[: GIST_CHARS * 5])), 8):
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
    request = phrases.REQUEST.search(words)
    # "The form now says: please provide a name" reports a request without making one.
    reported = request and words[: request.start()].endswith(("says: ", "reads: ", "shows: "))
    return bool(request) and not reported and not phrases.COURTESY.search(words)


def _is_question(words: str) -> bool:
    return words.rstrip(" )*_").endswith(("?", "？", "؟")) or "? (" in words


def _awaits_answer(ending: list[Sentence], at: int) -> bool:
    """As against a rhetorical question, which its author goes on to answer."""
    question, after = ending[at], ending[at + 1 :]
    if after and phrases.ANSWER.match(after[0].words):
        return False
    if phrases.ADDRESSED.search(question.words):
        return True
    if question.heading:
        return not after
    statements = [each for each in after if not (_is_aside(each) or _is_question(each.words))]
    lead_in = [each for each in ending[:at] if not each.listed][-1:] if question.listed else []
    return not statements or any(phrases.UNSURE.search(each.words) for each in lead_in + statements[:2])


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
