"""Transcript text as safe HTML. Raw HTML stays text, and nothing is fetched from anywhere."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from catchup.hub.conversation.code import Deadline, OutOfTime, highlight, lexer_named

# Longer text is shown as it was written.
MAX_MARKDOWN_CHARS = 100_000
# Anything longer is rendered only on request, so it need not be remembered.
MAX_CACHED_CHARS = 20_000
LINKABLE = re.compile(r"https?://[^/]|mailto:", re.IGNORECASE)
# The page's own headings take the first two levels.
HEADING_SHIFT = 2


def render(text: str) -> SafeString:
    return _render_cached(text) if len(text) <= MAX_CACHED_CHARS else _render(text)


def _render(text: str) -> SafeString:
    if len(text) <= MAX_MARKDOWN_CHARS:
        parser = _parser()
        try:
            return mark_safe(parser.render(text, {"deadline": Deadline()}))
        except OutOfTime:
            pass
    return format_html('<p class="verbatim">{}</p>', text)


_render_cached = lru_cache(maxsize=1024)(_render)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return LINKABLE.match(url) is not None


class _Renderer(RendererHTML):
    def fence(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        language = "".join(tokens[idx].info.split()[:1])
        code = highlight(tokens[idx].content.rstrip("\n"), lexer_named(language), env["deadline"])
        return f'<pre class="code" tabindex="0"><code>{code}</code></pre>'

    code_block = fence

    def link_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return _link_to(tokens[idx].attrs["href"])

    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        name = escape(tokens[idx].content or tokens[idx].attrs["src"])
        return f"{_link_to(tokens[idx].attrs['src'])}Image: {name}</a>"

    def heading_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        level = min(int(tokens[idx].tag[1]) + HEADING_SHIFT, 6)
        return f"<h{level}>" if tokens[idx].nesting > 0 else f"</h{level}>"

    heading_close = heading_open

    def table_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return '<table tabindex="0">'

    def td_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        # The library aligns cells with a style attribute, which the content security policy forbids.
        alignment = str(tokens[idx].attrs.get("style", "")).removeprefix("text-align:")
        return f'<{tokens[idx].tag} class="to-{alignment}">' if alignment else f"<{tokens[idx].tag}>"

    th_open = td_open


def _link_to(url: object) -> str:
    return format_html('<a href="{}" target="_blank" rel="noopener noreferrer nofollow">', url)


def _watch_the_clock(state: StateBlock | StateInline, *position: object) -> bool:
    """A rule that matches nothing. The parser tries it at every step."""
    state.env["deadline"].check()
    return False


@cache
def _parser() -> MarkdownIt:
    parser = _Parser(
        "js-default", {"breaks": True, "linkify": True, "maxNesting": 30}, renderer_cls=_Renderer
    )
    parser.block.ruler.before("table", "deadline", _watch_the_clock)
    parser.inline.ruler.before("text", "deadline", _watch_the_clock)
    # Only text with a scheme becomes a link. This pass would also take file names such as setup.py.
    parser.core.ruler.disable("linkify")
    return parser
