"""Tables and styled lines: pleasant on a terminal, plain in a pipe. Rich never sees text as markup."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, NamedTuple

from catchup.client.terminal import safe_line, say

SHORT_ID = 8
STATE_STYLES = {"needs_you": "bold yellow", "failed": "bold red", "working": "green", "stale": "yellow"}


class Span(NamedTuple):
    text: object
    style: str = ""


Line = Sequence[Span]
INDENT = Span("")


def state(name: str) -> Span:
    return Span(name, STATE_STYLES.get(name, "dim"))


def short_id(full: str) -> Span:
    return Span(full[:SHORT_ID], "dim")


def age(time: str | None) -> str:
    seconds = (datetime.now(UTC) - datetime.fromisoformat(time)).total_seconds() if time else 0
    for unit, length in (("d", 86_400), ("h", 3600), ("m", 60)):
        if seconds >= length:
            return f"{seconds // length:.0f}{unit} ago"
    return "just now" if time else ""


def print_table(headings: Sequence[str], rows: Sequence[Line]) -> None:
    """In a pipe, tab-separated with no heading. On a terminal the last column takes the room that is left."""
    if not sys.stdout.isatty():
        for row in rows:
            say("\t".join(safe_line(cell.text) for cell in row))
        return
    from rich.console import Console
    from rich.table import Table

    console, table = Console(), Table(box=None, pad_edge=False, expand=True, header_style="dim")
    for heading in headings[:-1]:
        table.add_column(heading, no_wrap=True, max_width=max(console.width // 6, 10))
    table.add_column(headings[-1], no_wrap=True, ratio=1)
    for row in rows:
        table.add_row(*(_styled([cell]) for cell in row))
    console.print(table)


def print_records(records: Sequence[tuple[Line, Sequence[Line]]]) -> None:
    """Each has a head line and details below it. In a pipe, each is one tab-separated line."""
    if not sys.stdout.isatty():
        return print_table(
            [], [[*head, *(span for line in details for span in line)] for head, details in records]
        )
    lines: list[Line] = []
    for head, details in records:
        lines += [[], head, *([INDENT, *line] for line in details if any(span.text for span in line))]
    print_lines(lines[1:])


def print_lines(lines: Sequence[Line]) -> None:
    if not sys.stdout.isatty():
        for line in lines:
            say("  " * _is_indented(line) + " ".join(filter(None, (safe_line(span.text) for span in line))))
        return
    from rich.console import Console
    from rich.padding import Padding

    console = Console()
    for line in lines:
        if _is_indented(line):
            console.print(Padding(_styled(line), (0, 0, 0, 2), expand=False))
        else:
            console.print(_styled(line), soft_wrap=True)


@contextmanager
def spinner() -> Iterator[Callable[[str], None]]:
    """Gives a function that sets the text beside it. It shows on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda text: None
        return
    from rich.console import Console

    with Console(stderr=True).status("") as status:
        yield lambda text: status.update(_styled([Span(text)]))


def _styled(line: Line) -> Any:
    from rich.text import Text

    spans = ((safe_line(span.text), span.style) for span in line)
    return Text(" ").join(Text(text, style) for text, style in spans if text)


def _is_indented(line: Line) -> bool:
    return bool(line) and line[0] is INDENT
