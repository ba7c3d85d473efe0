"""A session as a file: Markdown to read, or its transcript as stored."""

from collections.abc import Iterator

from django.db.models import Min

from sessions_app import segments
from sessions_app.models import Session, Source, Thread
from sessions_app.readers import READERS
from sessions_app.transcript import document


def as_markdown(session: Session, threads: list[Thread]) -> Iterator[bytes]:
    yield document.opening(str(session), session.agent, session.source_id, session.project).encode()
    for thread in threads:
        if thread.key:
            yield document.thread_heading(thread.kind, thread.label).encode()
        for entries in thread.messages.in_batches(thread.message_count):
            yield "".join(map(document.section, entries)).encode()


def as_transcript(session: Session, threads: list[Thread]) -> Iterator[bytes]:
    """The latest version of each file that holds these threads, one after another."""
    sources = Source.objects.filter(session_ids__contains=[session.id]).defer("reader_state").in_bulk()
    # Of a file's copies on several machines, the longest speaks for all.
    longest = {each.name: each for each in sorted(sources.values(), key=lambda each: each.offset)}
    names: dict[str, None] = {}
    for thread in threads:
        holders = thread.messages.values_list("source_id").annotate(first=Min("index")).order_by("first")
        names |= dict.fromkeys(sources[id].name for id, _ in holders if id in sources)
    for source in map(longest.__getitem__, names or longest):
        reader = READERS[source.format]
        for segment in segments.generation(source.id, source.generation):
            yield b"".join(
                line + b"\n"
                for _, _, line in segments.lines(segment)
                if not reader.shares_files or reader.session_of(source.path, line) == session.source_id
            )
