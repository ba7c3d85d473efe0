"""Highlighted code and diffs. Colour is dropped when it would take long."""

import time
from functools import cache
from html import escape
from pathlib import PurePosixPath

from django.utils.safestring import SafeString, mark_safe
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Generic, Keyword, Name, Number, String, _TokenType

# Processor time for one message, so that a busy machine renders the same as an idle one.
RENDER_SECONDS = 0.3
# The clock is read between tokens. These bound what a lexer can spend on a single one.
MAX_HIGHLIGHT_CHARS = 40_000
MAX_HIGHLIGHT_LINE = 1000

# Pygments has some 600 lexers, not all of them fit for hostile input. These are by fence name or suffix.
LANGUAGES = {
    alias: names.split()[0]
    for names in (
        *(
            "bash sh shell zsh",
            "c h",
            "cpp c++ cc hpp",
            "csharp cs",
            "css",
            "diff patch",
            "docker dockerfile",
        ),
        *("elixir ex exs", "go", "graphql", "haskell hs", "html vue svelte", "ini cfg", "java"),
        *("javascript js mjs cjs", "json jsonl jsonc", "jsx", "kotlin kt", "lua", "make makefile", "php"),
        *("powershell ps1", "python py pyi", "ruby rb", "rust rs", "scala", "scss", "sql", "swift"),
        *("terraform tf hcl", "toml", "tsx", "typescript ts", "xml svg", "yaml yml", "zig"),
    )
    for alias in names.split()
}
STYLES = {
    Comment: "comment",
    Keyword: "keyword",
    Name.Tag: "name",
    Name.Function: "name",
    Name.Class: "name",
    Name.Decorator: "name",
    Name.Attribute: "number",
    Number: "number",
    String: "string",
    Generic.Inserted: "added",
    Generic.Deleted: "removed",
}
DIFF_LINES = {"+": "ins", "-": "del"}


class OutOfTime(Exception):
    pass


class Deadline:
    def __init__(self) -> None:
        self.end = time.thread_time() + RENDER_SECONDS

    def check(self) -> None:
        if time.thread_time() > self.end:
            raise OutOfTime


def lexer_named(name: str) -> Lexer | None:
    language = LANGUAGES.get(name.lower())
    return _lexer(language) if language else None


def lexer_for(path: str) -> Lexer | None:
    return lexer_named(PurePosixPath(path).name.rpartition(".")[2])


def highlight(code: str, lexer: Lexer | None, deadline: Deadline | None = None) -> SafeString:
    """No element spans a line break, so the result can be split into lines."""
    if lexer and len(code) <= MAX_HIGHLIGHT_CHARS and max(map(len, code.split("\n"))) <= MAX_HIGHLIGHT_LINE:
        try:
            return mark_safe(_coloured(code, lexer, deadline or Deadline()))
        except OutOfTime:
            pass
    return mark_safe(escape(code))


def diff(hunks: str, path: str) -> SafeString:
    """A unified diff, its lines highlighted as the file's language."""
    lines = hunks.split("\n")
    sources = "\n".join(line[1:] if line[:1] in "+- " else "" for line in lines)
    rows = []
    for line, html in zip(lines, highlight(sources, lexer_for(path)).split("\n"), strict=True):
        if line[:1] in "+- ":
            tag = DIFF_LINES.get(line[:1], "span")
            rows.append(f"<{tag}>{html}\n</{tag}>")
        elif rows or line != "@@":
            rows.append(f'<span class="hunk">{escape(line.removeprefix("@@")) or "⋯"}\n</span>')
    return mark_safe("".join(rows))


def _coloured(code: str, lexer: Lexer, deadline: Deadline) -> str:
    parts = []
    deadline.check()
    for _, token, text in lexer.get_tokens_unprocessed(code + "\n"):
        deadline.check()
        if style := _style(token):
            lines = (
                line and f'<span class="syntax-{style}">{escape(line)}</span>' for line in text.split("\n")
            )
            parts.append("\n".join(lines))
        else:
            parts.append(escape(text))
    html = "".join(parts).removesuffix("\n")
    # A lexer may drop text that it cannot place.
    return html if html.count("\n") == code.count("\n") else escape(code)


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, startinline=True)


@cache
def _style(token: _TokenType) -> str:
    return next((style for kind, style in STYLES.items() if token in kind), "")
