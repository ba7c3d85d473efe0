"""Removes a session wholly, and leaves a tombstone that keeps collectors from bringing it back."""

from django.db import transaction
from django.utils import timezone

from catchup.hub import rebuild
from catchup.hub.models import Snooze
from events_app import purge as events
from sessions_app import bulk, live, segments
from sessions_app.ingest import forgetting
from sessions_app.models import Person, Session, Source
from sessions_app.models.append_only import allow_purge
from sessions_app.readers import READERS
from summaries_app import purge as summaries


@transaction.atomic
def purge(*, person: Person, session: Session) -> None:
    sources, related = rebuild.lock_related([], [session.id])
    allow_purge()
    own = [source for source in sources.values() if session.id in source.session_ids]
    for source in own:
        _remove_from(source, session)
    summaries.purge(session)
    events.purge(session)
    session.cursors.all().delete()
    Snooze.objects.filter(session=session).delete()
    forgetting.forget([session.id], own)
    bulk.upsert(own)
    Session.objects.filter(id=session.id).update(purged_at=timezone.now(), purged_by=person, shared=False)
    live.announce(live.Topic.SESSION, [session])
    # Its forks now own the history that they copied, and a file that it shared is read again without it.
    if left := [source.id for source in sources.values() if not source.purged]:
        rebuild.rebuild(left, set(related) - {session.id})


def _remove_from(source: Source, session: Session) -> None:
    reader = READERS[source.format]
    if reader.shares_files:
        segments.blank_out(source, lambda line: reader.session_of(source.path, line) == session.source_id)
    else:
        source.segments.all().delete()
        source.purged, source.hints, source.stamp, source.error = True, {}, "", ""
