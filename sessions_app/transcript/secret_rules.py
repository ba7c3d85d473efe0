"""What secrets look like inside JSON strings, however many times they have been escaped.

A span holds whole escapes only and never a quote, so the JSON around it stays valid. What a rule reads
is bounded, or masked, or ends at the rule's next opening, so the time is linear.
Groups are atomic and not possessive, which Python got wrong before 3.11.5.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from sessions_app.transcript.token_shapes import TOKEN_SHAPES

MASK = b"MASKED"
Spans = Iterator[tuple[int, int]]

_INNER_QUOTE = rb"""(?:(?:\\\\){0,7}\\"|')"""
# A bare quote ends the string, unless it stands between a record's own key and its value.
_ASSIGNED = rb"""(?:%b?\]? *(?::|=|:=|=>)|" *: *")""" % _INNER_QUOTE
_BEFORE_VALUE = rb"""(?>(?<=")| *%b?)""" % _INNER_QUOTE
_KINDS_OF_KEY = rb"api|access|secret|private|auth|account|encryption|signing|master|license|app"
# Some encoders escape "/", "+" and "=".
_BASE64 = rb"(?:[A-Za-z0-9+/]|\\{1,16}(?:/|u002[bB]))"
_PADDING = rb"(?>(?:=|\\{1,16}u003[dD]){0,2})"


class Rule(NamedTuple):
    opening: bytes  # for Hyperscan
    find: Callable[[bytes, int], Spans]  # given where the opening ends


def rules() -> list[Rule]:
    key = rb"(?i)(?:(?:%b)[_-]?key|secret|token|key_base|credentials?|_auth)" % _KINDS_OF_KEY
    return [
        *(
            Rule(re.escape(prefix), partial(_token, len(prefix), re.compile(body)))
            for prefixes, body in TOKEN_SHAPES.items()
            for prefix in prefixes.split()
        ),
        Rule(rb"PRIVATE KEY(?: BLOCK)?-----", _private_key),
        Rule(rb":\\*/\\*/", _url_password),
        Rule(key + _ASSIGNED, _assigned_key),
        Rule(rb"_(?:KEY|PAT)" + _ASSIGNED, _assigned_key),
        Rule(rb"(?i)bearer |authorization\W+(?:basic|token) |-(?:token|secret|api-key) ", _assigned_key),
        Rule(rb"(?i)(?:password|passwd|passphrase|_pass|_pwd)" + _ASSIGNED, _assigned_password),
        Rule(rb"--password ", _assigned_password),
    ]


# An escape, a percent code or a terminal colour ends in a letter or digit, yet a word starts after it.
_WORD_START = re.compile(rb"(?:^|[^\w-]-?|\\[nrtbf]-?|\\u\w{4}|%[0-9A-F]{2}|\[[\d;]*[mK])\Z")


def _token(prefix_length: int, body: re.Pattern[bytes], data: bytes, at: int) -> Spans:
    start = at - prefix_length
    if _WORD_START.search(data, max(start - 12, 0), start) and (found := body.match(data, at)):
        yield found.span()


# Between a key's lines there may be line numbers, diff marks or quotes, but not another field of the record.
_KEY_GAP = rb'(?:(?!-----|":)(?>\\{1,16}(?:u\w{4}|.)|[A-Za-z0-9]{1,23}|[^\n\\])){0,80}?'
_FULL_LINE = rb"(?=[\d+/Ee]{0,64}+[A-Za-z\\])(?>%b{24,20000})%b(?![\w(.])" % (_BASE64, _PADDING)
_LAST_LINE = rb'(?>%b{2,23})%b(?=[\\"]| -)(?=(?>\\{1,16}(?:[rnt]|u\w{4})|[^A-Za-z\n]){0,40}?-----END)'
_KEY_LINE = re.compile(rb"%b(?P<line>%b|%b)" % (_KEY_GAP, _FULL_LINE, _LAST_LINE % (_BASE64, _PADDING)))


def _private_key(data: bytes, at: int) -> Spans:
    """A line at a time, since a diff keeps each line in a string of its own."""
    if b"BEGIN" in data[max(at - 40, 0) : at]:
        while found := _KEY_LINE.match(data, at):
            at = found.end()
            if found["line"] != MASK:
                yield found.span("line")


_PLACEHOLDER = re.compile(
    rb"(?i)[{<\[(*.]|\$[A-Z_]+\W*$|\$\(|%[s(]|\\+u003c|.*(?:\$\{|\{\{|MASKED|REDACTED|\.\.\.)|x+$"
    rb"|(?:your|my)?[_-]?(?:pass|passwd|password|pwd|secret|token|changeme|example)(?:[_-]here)?$"
)
_USER_INFO = re.compile(
    rb"""[^\s"\\/:?#]*+:(?!\d{2,5}[?#,;)'])(?P<password>(?:[^\s"\\/]|\\{1,16}u\w{4}){1,4000})@(?=[\w\[$])"""
    rb"|(?P<token>\w{20,}+)@"
)


def _url_password(data: bytes, at: int) -> Spans:
    if not (found := _USER_INFO.match(data, at)):
        return
    if found["token"] and _is_random(found["token"]):
        yield found.span("token")
    elif found["password"] and not _PLACEHOLDER.match(found["password"]):
        yield found.span("password")


_KEY = re.compile(
    rb"%b(?P<value>(?>(?:%b|[_.~-]){16,20000})%b)(?![(\[])" % (_BEFORE_VALUE, _BASE64, _PADDING)
)
_NOT_SECRET = re.compile(
    rb"(?i)(?:page|next|continuation|sync|public|publishable|cache|idempotency)_?(?:token|key)\W+$"
)
_PASSWORD = re.compile(
    rb"""%b(?P<value>(?>(?:[^\s"'`\\]|\\{1,16}(?:u\w{4}|/)){6,200}))(?=[\s"'`\\]|$)""" % _BEFORE_VALUE
)
_CODE = re.compile(
    rb"[A-Z_]+\W*$|~?/[a-z.]+/|[A-Za-z_]\w{0,15}(?:\.[A-Za-z_]\w*)+\W*$|[\w.]+[(\[]|(?:!\d|null),|.*PrivateKey"
)


def _assigned_key(data: bytes, at: int) -> Spans:
    found = _KEY.match(data, at)
    is_secret = found and _is_random(found["value"]) and not _NOT_SECRET.search(data, max(at - 32, 0), at)
    if found and is_secret and not _is_code(found):
        yield found.span("value")


def _assigned_password(data: bytes, at: int) -> Spans:
    """People choose passwords, so in an environment variable any word counts. Elsewhere it needs a digit."""
    found = _PASSWORD.match(data, at)
    if not found or _PLACEHOLDER.match(value := found["value"]) or _is_code(found):
        return
    if _is_variable(found) or (re.search(rb"\d", value) and re.search(rb"[A-Za-z]", value)):
        yield found.span("value")


def _is_variable(found: re.Match[bytes]) -> bool:
    return bool(re.fullmatch(rb"[A-Z]=", found.string[found.start() - 2 : found.start()]))


def _is_code(found: re.Match[bytes]) -> bool:
    """Whether what is assigned is a name, a path or an expression."""
    is_quoted = found.string[found.start("value") - 1] in b"\"'"
    return not is_quoted and bool(_CODE.match(found["value"]))


_UUID = re.compile(rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SYLLABLE = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


def _is_random(value: bytes) -> bool:
    """Names are made of words. Random text switches between cases and digits every few characters."""
    for run in re.findall(rb"[A-Za-z0-9+/]{12,}", value[:400]):
        if len(run) < len(_SYLLABLE.findall(run)) * (3 if run.isalpha() else 4 if len(run) < 30 else 4.5):
            return True
    return bool(_UUID.fullmatch(value))
