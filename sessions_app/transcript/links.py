"""The http(s) URLs in prose."""

import re
from urllib.parse import unquote, urlsplit

from sessions_app.transcript.text import one_line

# Browsers and servers give up on longer ones.
MAX_URL_CHARS = 2000

_PLAIN = r"""[^\s\x00-\x1f\x7f<>"`\\|()\[\]{}“”‘«»…—\u3000-\u303f\uff00-\uff20]"""
_INNER = rf"\({_PLAIN}*+\)|\[{_PLAIN}*+\]|\{{{_PLAIN}*+\}}"
_BALANCED = "|".join(rf"\{left}(?:{_PLAIN}|{_INNER})*+\{right}" for left, right in ("()", "[]", "{}"))
_URL = re.compile(rf"https?://(?:{_PLAIN}++|{_BALANCED})++", re.IGNORECASE)
_PUNCTUATION = ".,;:!?'*_~’"
_USER = re.compile(r"(?<=://)[^/?#]*@")
_HOST = re.compile(r"[\w.-]*[^\W_][\w.-]*|[0-9a-f.]*:[0-9a-f:.]+")
_CREDENTIAL = re.compile(
    r"(?<=[?&#])(?:(?:access|auth|api|id|private|refresh|client|x-amz-security)?[_-]?(?:token|secret)"
    r"|api[_-]?key|passw(?:or)?d|sig|(?:x-amz-|x-goog-)(?:signature|credential))=[^&#]*&?",
    re.IGNORECASE,
)


def find(text: str) -> list[str]:
    """Each URL once, in order, without its credentials or the punctuation around it."""
    if "://" not in text:
        return []
    urls = (_without_credentials(match.rstrip(_PUNCTUATION)) for match in _URL.findall(text))
    return list(dict.fromkeys(url for url in urls if len(url) <= MAX_URL_CHARS and _has_host(url)))


def label(url: str) -> str:
    """A compact name: `owner/repo#12` for a pull request or issue, else the host and path."""
    parts = urlsplit(url)
    host, path = parts.netloc.removeprefix("www."), unquote(parts.path).rstrip("/")
    if host == "github.com" and (match := re.fullmatch(r"/([^/]+/[^/]+)/(?:pull|issues)/(\d+)", path)):
        return f"{match[1]}#{match[2]}"
    if len(host + path) > 60 and path.count("/") > 2:
        path = f"/{path.split('/')[1]}/…/{path.rpartition('/')[2]}"
    return one_line(host + path, 80)


def _without_credentials(url: str) -> str:
    url, removed = _CREDENTIAL.subn("", _USER.sub("", url) if "@" in url else url)
    return url.rstrip("?&#") if removed else url


def _has_host(url: str) -> bool:
    try:
        return bool(_HOST.fullmatch((urlsplit(url).hostname or "")[:255]))
    except ValueError:
        return False
