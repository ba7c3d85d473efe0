"""What went wrong in reading a session's files."""

from pathlib import PurePosixPath
from typing import NamedTuple

from sessions_app.models import Session, Source


class Health(NamedTuple):
    damaged_lines: int
    unknown_records: int
    problems: list[str]


def of(session: Session) -> Health:
    sources = Source.objects.filter(session_ids__contains=[session.id])
    rows = sources.order_by("offset").values_list("path", "damaged_lines", "unknown_records", "error")
    # Of a file's copies on several machines, the longest speaks for all.
    files = {PurePosixPath(path).name: rest for path, *rest in rows}
    problems = [f"{name}: {error}" for name, (_, _, error) in files.items() if error]
    if files and not session.last_activity_at:
        problems.append("The transcript reports tokens, but no turn that this release can read.")
    return Health(sum(row[0] for row in files.values()), sum(row[1] for row in files.values()), problems)
