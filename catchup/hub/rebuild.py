"""Recreates the projections from the two logs, a few sessions to a transaction, while the hub runs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from uuid import UUID

from django.db import OperationalError, transaction
from psycopg.errors import DeadlockDetected

from config import limits
from events_app import recorder
from sessions_app import bulk, indexing, live, segments
from sessions_app.ingest import forgetting
from sessions_app.ingest.projection import Projection
from sessions_app.ingest.reading import Reading, read
from sessions_app.locks import lock
from sessions_app.models import Segment, Session, Source
from summaries_app import following

# Other writers of events wait for each transaction, so it takes about this much transcript.
TRANSACTION_BYTES = 16 * limits.MIB
BATCH_BYTES = 4 * limits.MIB
# What counts as old history depends on when it arrived, so only segments that came together are merged.
BATCH_SPAN = timedelta(minutes=10)


def rebuild_all() -> Iterator[int]:
    """Yields how many sessions each transaction covered."""
    for sources, sessions in _groups():
        while True:
            try:
                rebuild(sources, sessions)
                break
            except OperationalError as error:
                if not isinstance(error.__cause__, DeadlockDetected):
                    raise
        yield len(sessions)


@transaction.atomic
def rebuild(source_ids: Iterable[UUID], session_ids: Iterable[UUID]) -> None:
    """These, and every file and session that is tied to them."""
    sources, ids = lock_related(source_ids, session_ids)
    revisions = forgetting.forget(ids, sources.values())
    recorder.reset(ids)
    for readings in _batches(sources):
        changes = Projection(readings, replaying=True).run()
        indexing.follow(changes)
        recorder.record(changes, replaying=True)
    bulk.upsert(list(sources.values()))
    forgetting.carry_over(ids, revisions)
    following.renumber(ids)
    recorder.replay(ids)
    live.announce(live.Topic.SESSION, Session.objects.filter(id__any=ids).only("owner", "shared"))


def lock_related(
    source_ids: Iterable[UUID], session_ids: Iterable[UUID]
) -> tuple[dict[UUID, Source], list[UUID]]:
    """Follows shared files and shared history to their ends. Files are locked first, as in an upload."""
    files, sessions = set(source_ids), set(session_ids)
    locked = False
    while True:
        size = len(files) + len(sessions)
        files.update(Source.objects.filter(session_ids__overlap=list(sessions)).values_list("id", flat=True))
        sources = Source.objects.filter(id__any=list(files)).select_related("device").in_bulk()
        sessions.update(id for source in sources.values() for id in source.session_ids)
        families = Session.objects.filter(id__any=list(sessions)).values("family")
        sessions.update(Session.objects.filter(family__in=families).values_list("id", flat=True))
        if len(files) + len(sessions) > size:
            locked = False
        elif locked:
            return sources, list(sessions)
        else:
            lock(files)
            lock(sessions)
            locked = True


def _groups() -> Iterator[tuple[set[UUID], set[UUID]]]:
    """Every file and session, with those that are tied together in one group, so that each is read once."""
    sizes, ties = {}, defaultdict(set)
    for id, size, session_ids in Source.objects.values_list("id", "offset", "session_ids"):
        sizes[id] = size
        for session_id in session_ids:
            ties[id].add(session_id)
            ties[session_id].add(id)
    families = dict(Session.objects.filter(purged_at=None).values_list("id", "family"))
    for id, family in families.items():
        if family:
            ties[id].add(family)
            ties[family].add(id)
    left, group, size = {*sizes, *families}, set(), 0
    while left:
        reached = {left.pop()}
        while reached:
            group |= reached
            size += sum(sizes.get(id, 0) for id in reached)
            reached = {other for id in reached for other in ties[id] if other in left}
            left -= reached
        if size > TRANSACTION_BYTES or len(group) > limits.MAX_UPLOAD_PIECES or not left:
            yield group & sizes.keys(), group & families.keys()
            group, size = set(), 0


def _batches(sources: dict[UUID, Source]) -> Iterator[list[Reading]]:
    """Every segment's readings, in the order in which they were stored."""
    batch: list[Reading] = []
    opened: dict[UUID, datetime] = {}
    size = 0
    for segment in Segment.objects.filter(source__any=list(sources)).order_by("id").iterator(chunk_size=16):
        readings = read(sources[segment.source_id], segment, segments.lines(segment))
        now = segment.received_at
        is_later = any(now - opened.get(each.session.id, now) > BATCH_SPAN for each in readings)
        # A rewritten file is compared with what came before it.
        is_rewrite = segment.generation and any(each.session.id in opened for each in readings)
        if batch and (is_later or is_rewrite or size > BATCH_BYTES):
            yield batch
            batch, opened, size = [], {}, 0
        batch += readings
        size += segment.end - segment.start
        for each in readings:
            opened.setdefault(each.session.id, now)
    if batch:
        yield batch
