import re
from typing import Annotated

import typer

from catchup.client.errors import Failure

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Limit = Annotated[int, typer.Option("--limit", "-n", min=1, help="Show at most this many.")]
Project = Annotated[str, typer.Option(help="Only this project.")]
Agent = Annotated[str, typer.Option(help="Only this agent, such as claude or codex.")]
Thread = Annotated[str, typer.Option(help="A subagent's thread: its id, or a prefix.")]

COMPLETION_SECONDS = 2


def complete_session(incomplete: str) -> list[tuple[str, str]]:
    from catchup.client.api import Api

    try:
        sessions = Api(COMPLETION_SECONDS).sessions(30, prefix=incomplete)["sessions"]
    except Failure:
        return []
    # Some shells evaluate a completion's description.
    return [(each["id"], re.sub(r"[^\w .,/-]+", " ", each["title"])[:60]) for each in sessions]


SessionId = Annotated[
    str,
    typer.Argument(
        metavar="ID", help="The session's id or its agent's, or a prefix.", autocompletion=complete_session
    ),
]
