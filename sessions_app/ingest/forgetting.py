"""Takes away what ingest projected, for a rebuild or a purge. The caller holds the locks."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce

from sessions_app.models import Message, Passage, Request, SeenCursor, Session, Source, Thread

RECORDED = ("recorded_state", "headline", "headline_message_id")


def forget(session_ids: list[UUID], sources: Iterable[Source]) -> dict[UUID, int]:
    """Returns the revision that each thread had. The sources are changed but not saved."""
    threads = Thread.objects.filter(session__any=session_ids)
    revisions = dict(threads.values_list("id", "revision"))
    Message.objects.filter(thread__any=list(revisions)).delete()
    Request.objects.filter(thread__any=list(revisions)).delete()
    Passage.objects.filter(session__any=session_ids).delete()
    threads.delete()
    blank = Session()
    defaults = {name: getattr(blank, name) for name in (*Session.PROJECTED, *RECORDED)}
    Session.objects.filter(id__any=session_ids).update(**defaults)
    for source in sources:
        source.reader_state, source.reconciled_generation = b"", 0
        if not source.purged:
            source.session_ids = []
    return revisions


def carry_over(session_ids: list[UUID], revisions: dict[UUID, int]) -> None:
    """Keep open pages following their threads, and each cursor at its message, whatever its number now is."""
    threads = list(Thread.objects.filter(id__any=list(revisions)).only("revision"))
    for thread in threads:
        thread.revision = max(thread.revision, revisions[thread.id] + 1)
    Thread.objects.bulk_update(threads, ["revision"])
    index = Subquery(Message.objects.filter(id=OuterRef("message_id")).values("index"))
    SeenCursor.objects.filter(session__any=session_ids).update(index=Coalesce(index, "index"))
