"""What went wrong in reading a session's files."""

from typing import NamedTuple

from sessions_app.models import Session, Source


class Health(NamedTuple):
    damaged_lines: int
    unknown_records: int
    problems: list[str]


def of(session: Session) -> Health:
    sources = Source.objects.filter(session_ids__contains=[session.id])
    # Of a file's copies on several machines, the longest speaks for all.
    files = {each.name: each for each in sources.defer("reader_state", "hints").order_by("offset")}.values()
    problems = [f"{each.name}: {each.error}" for each in files if each.error]
    if files and not session.last_activity_at:
        problems.append("The transcript reports tokens, but no turn that this release can read.")
    return Health(
        sum(each.damaged_lines for each in files), sum(each.unknown_records for each in files), problems
    )
