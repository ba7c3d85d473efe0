"""Messages as Markdown. A reply keeps its formatting only if that can neither load nor run anything."""

import re

from markdown_it import MarkdownIt

from sessions_app.transcript import status_line
from sessions_app.transcript.text import one_line
from sessions_app.transcript.values import Action, Entry, Kind

LANGUAGES = {Action.SHELL: "sh", Action.EDIT: "diff", Action.OTHER: "json"}
# Longer prose is fenced unread, as parsing it could take seconds.
MAX_PARSED_CHARS = 50_000


class _Permissive(MarkdownIt):
    """Sees a link wherever the most careless viewer would."""

    def validateLink(self, url: str) -> bool:
        return True


_parser = _Permissive("commonmark")


def opening(title: str, agent: str, source_id: str, project: str) -> str:
    facts = " · ".join(_plain(each) for each in (project, agent, source_id) if each)
    return f"# {_plain(title)}\n\n{facts}\n"


def thread_heading(kind: str, label: str) -> str:
    return f"\n# {kind.capitalize()}: {_plain(label)}\n"


def section(entry: Entry) -> str:
    tool = entry.tool
    notes = [
        _plain(tool.name) if tool else entry.kind.capitalize(),
        tool.status if tool else "",
        f"{entry.at:%Y-%m-%d %H:%M:%S} UTC" if entry.at else "",
        "superseded" * entry.superseded,
        "replayed" * entry.replayed,
    ]
    if tool:
        blocks = [_fenced(entry.body or entry.text, LANGUAGES.get(tool.action, "")), _fenced(entry.output)]
    else:
        blocks = [_prose(status_line.strip(entry.text)) if entry.kind == Kind.REPLY else _fenced(entry.text)]
    heading = f"{'###' if tool else '##'} {entry.index}. {' · '.join(filter(None, notes))}"
    return "".join(f"\n{block}\n" for block in (heading, *blocks) if block)


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>&!#|~])", r"\\\1", one_line(text))


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language or 'text'}\n{text.rstrip()}\n{fence}" if text.strip() else ""


def _prose(text: str) -> str:
    """Quoted, so that nothing which it leaves open runs on into the next message."""
    quoted = "\n".join(f"> {line}".rstrip() for line in text.splitlines())
    return quoted if len(text) <= MAX_PARSED_CHARS and _is_inert(quoted) else _fenced(text, "markdown")


def _is_inert(text: str) -> bool:
    if "<" not in text and "[" not in text:
        return True
    found: dict[str, object] = {}
    tokens = [each for block in _parser.parse(text, found) for each in (block, *(block.children or ()))]
    return not found.get("references") and all(
        token.type not in ("html_block", "html_inline", "image")
        and str(token.attrs.get("href", "http://")).startswith(("http://", "https://"))
        for token in tokens
    )
