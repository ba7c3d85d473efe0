"""Checks a model's reply, and anchors each of its items where the quote stands."""

import re
from typing import Any, TypeVar

import msgspec

from sessions_app.transcript.text import one_line
from summaries_app.ledger import claims
from summaries_app.ledger.lines import Line
from summaries_app.ledger.values import Extract, Section, Statement, TimelineKind

TEXT_CHARS = 500
QUOTE_CHARS = 300
MAX_ITEMS = 500
# A longer quote must match exactly.
MAX_LOOSE_WORDS = 60

_CODE_FENCE = re.compile(r"\A```(?:json)?|```\Z")
_LABEL = re.compile(r"\A\[#\d+[^\]]{0,60}\]\s*")
_NUMBER = re.compile(r"\d{1,9}")
_WORD = re.compile(r"\w+")
_REFUSAL = re.compile(r"(?i)(?:I(?:['’]m| am) (?:sorry|unable|not able)|I can(?:not|['’]t)|Sorry,|As an AI)")

T = TypeVar("T")


class InvalidReply(Exception):
    """A refusal, the task carried out, prose: anything but the object that was asked for."""


class _Reply(msgspec.Struct):
    goal: Any
    now: Any
    plan: list[Any]
    done: list[Any]
    blockers: list[Any]
    decisions: list[Any]
    timeline: list[Any]


def decode(reply: str, shape: type[T]) -> T:
    """Agent CLIs that take no schema tend to put their JSON in a Markdown code block."""
    try:
        return msgspec.json.decode(_CODE_FENCE.sub("", reply.strip()).encode(errors="replace"), type=shape)
    except (msgspec.DecodeError, RecursionError):
        raise InvalidReply("The model's reply was not a summary in the form asked for.") from None


def read(reply: str, lines: list[Line], *, is_tail: bool) -> Extract:
    fields = decode(reply, _Reply)
    items = [(Section.GOAL, fields.goal), (Section.NOW, fields.now if is_tail else None)]
    items += [(section, item) for section in list(Section)[2:] for item in getattr(fields, section)]
    items = [(section, item) for section, item in items if item is not None]
    if items and not any(isinstance(item, dict) for _, item in items):
        raise InvalidReply("The model's reply had no item in the form asked for.")
    statements = [found for section, item in items[:MAX_ITEMS] if (found := _anchor(section, item, lines))]
    return Extract(statements, dropped=len(items) - len(statements), is_tail=is_tail)


def _anchor(section: Section, item: Any, lines: list[Line]) -> Statement | None:
    match item:
        case {"text": str(text), "quote": str(quote)} if text := one_line(text, TEXT_CHARS):
            places = _find(_LABEL.sub("", quote.strip()), lines)
        case _:
            return None
    if not places or (_REFUSAL.match(text) and not _find(text, lines)):
        return None
    hint = _NUMBER.search(str(item.get("message")))
    named = [place for place in places if hint and place[0].index == int(hint[0])]
    current = [place for place in places if not place[0].superseded]
    line, quote = (named or current or places)[-1 if section == Section.NOW else 0]
    kind = item.get("kind") if section == Section.TIMELINE else None
    kind = TimelineKind(kind) if kind in list(TimelineKind) else TimelineKind.WORK
    reports = section in (Section.NOW, Section.DONE, Section.TIMELINE) and not line.opens_turn
    vouches_for = tuple(dict(claims.made_in(f"{text}\n{quote}"))) if reports else ()
    return Statement(section, text, quote[:QUOTE_CHARS], line.message_id, kind, vouches_for)


def _find(quote: str, lines: list[Line]) -> list[tuple[Line, str]]:
    """Each message that has the quote, with the quote as it stands there."""
    words = _WORD.findall(quote)
    if sum(map(len, words)) < 2:
        return []
    if exact := [(line, quote) for line in lines if quote in line.text]:
        return exact
    if len(words) > MAX_LOOSE_WORDS:
        return []
    # Models change case, spacing and Markdown as they copy. Every word must still be there, in order.
    loose = re.compile(r"\b" + r"\W{1,40}".join(map(re.escape, words)) + r"\b", re.IGNORECASE)
    return [(line, match[0]) for line in lines if (match := loose.search(line.text))]
