"""Finds sessions that share history, and gives that history to its origin."""

from collections import defaultdict
from uuid import UUID

from django.db.models import Q

from sessions_app.ingest import totals
from sessions_app.ingest.changes import SessionChange, ThreadChange
from sessions_app.locks import lock
from sessions_app.models import Message, Session, Thread
from sessions_app.transcript import lineage
from sessions_app.transcript.ids import derive
from sessions_app.transcript.text import label


def link(changes: list[SessionChange]) -> list[SessionChange]:
    """Updates these changes in place, and returns those it made to other sessions."""
    grown = {
        each.session.id: (each.session, main) for each in changes if (main := _main(each)) and main.entries
    }
    groups = [*_sharing_marks(grown), *_naming_each_other(grown), *_overlapping_family(grown)]
    in_hand = {change.session.id: change for change in changes}
    others: dict[UUID, SessionChange] = {}
    settled: set[frozenset[UUID]] = set()
    for group in groups:
        families = Session.objects.filter(id__in=group, family__isnull=False).values("family")
        members = Session.objects.filter(Q(id__in=group) | Q(family__in=families), purged_at=None)
        ids = frozenset(members.values_list("id", flat=True))
        if len(ids) > 1 and ids not in settled:
            settled.add(ids)
            lock(ids)
            for session in Session.objects.filter(id__in=ids - in_hand.keys()):
                in_hand[session.id] = others[session.id] = SessionChange(session)
            _settle([in_hand[id] for id in ids])
    return [change for change in others.values() if change.threads]


Grown = dict[UUID, tuple[Session, ThreadChange]]


def _main(change: SessionChange) -> ThreadChange | None:
    return next((each for each in change.threads if each.thread.id == change.session.main_thread_id), None)


def _sharing_marks(grown: Grown) -> list[set[UUID]]:
    marks = [
        e.mark for _, main in grown.values() for e in main.entries if e.mark and e.index >= main.first_new
    ]
    if not marks:
        return []
    holders: dict[str, set[UUID]] = defaultdict(set)
    for mark, thread_id in (
        Message.objects.filter(mark__any=marks).exclude(mark="").values_list("mark", "thread_id")
    ):
        holders[mark].add(thread_id)
    shared = {frozenset(threads) for threads in holders.values() if len(threads) > 1}
    if not shared:
        return []
    owner_id = next(iter(grown.values()))[0].owner_id
    mains = Thread.objects.filter(id__in=frozenset.union(*shared), key="", session__owner=owner_id)
    sessions = dict(mains.values_list("id", "session_id"))
    return [{sessions[id] for id in threads if id in sessions} for threads in shared]


def _naming_each_other(grown: Grown) -> list[set[UUID]]:
    groups = [
        {id, Session.identified(owner_id=each.owner_id, agent=each.agent, source_id=each.parent_source_id).id}
        for id, (each, _) in grown.items()
        if each.parent_source_id and not each.origin_id
    ]
    opened = {
        (session.owner_id, session.agent, session.source_id): id
        for id, (session, main) in grown.items()
        if main.first_new == 1
    }
    if opened:
        forks = Session.objects.filter(parent_source_id__in=[name for _, _, name in opened])
        for fork in forks.exclude(parent_source_id="").only("owner", "agent", "parent_source_id"):
            if parent_id := opened.get((fork.owner_id, fork.agent, fork.parent_source_id)):
                groups.append({fork.id, parent_id})
    return groups


def _overlapping_family(grown: Grown) -> list[set[UUID]]:
    """Once a session has left the shared history behind, its growth concerns its family no more."""
    groups = []
    for id, (session, main) in grown.items():
        if session.family:
            keys = [entry.key for entry in (main.previous, *main.entries) if entry]
            kin = (
                Session.objects.filter(family=session.family)
                .exclude(id=id)
                .values_list("main_thread_id", flat=True)
            )
            if Message.objects.filter(
                id__any=[derive(thread_id, key) for thread_id in kin for key in keys]
            ).exists():
                groups.append({id})
    return groups


def _settle(changes: list[SessionChange]) -> None:
    stored = Thread.objects.in_bulk([change.session.main_thread_id for change in changes])
    members = []
    for change in changes:
        main = _main(change)
        if thread := main.thread if main else stored.get(change.session.main_thread_id):
            relative = lineage.Relative(
                change.session.source_id,
                label(change.session.parent_source_id),
                dict(thread.messages.order_by("index").values_list("key", "at")),
                set(thread.requests.values_list("key", flat=True)),
            )
            members.append((change, thread, relative))
    lineage.settle([relative for _, _, relative in members])
    ids = {relative.source_id: change.session.id for change, _, relative in members}
    for change, thread, relative in members:
        session = change.session
        session.family = min(ids.values())
        session.origin_id = ids[relative.origin.source_id] if relative.origin else None
        if _flag(thread, relative):
            totals.recount(session, thread)
            thread.save()
            _report(change, thread, relative)
        session.save(update_fields=["family", "origin", "known_through"])


def _flag(thread: Thread, relative: lineage.Relative) -> bool:
    revision, flipped = thread.revision + 1, 0
    for rows, keys, stamp in (
        (thread.messages, relative.replayed, {"revision": revision}),
        (thread.requests, relative.replayed_requests, {}),
    ):
        copied = Q(key__any=list(keys))
        flipped += rows.filter(copied, replayed=False).update(replayed=True, **stamp)
        # A file that names its parent knows what it replays, even when that parent was never uploaded.
        if not relative.parent:
            flipped += rows.filter(~copied, replayed=True).update(replayed=False, **stamp)
    thread.revision += bool(flipped)
    return bool(flipped)


def _report(change: SessionChange, thread: Thread, relative: lineage.Relative) -> None:
    if not (main := _main(change)):
        last = thread.messages.filter(index=thread.message_count).entries()
        change.threads.append(
            main := ThreadChange(thread, [], next(iter(last), None), thread.message_count + 1)
        )
    main.rewritten = True
    for entry in main.entries:
        entry.replayed = entry.key in relative.replayed or (entry.replayed and bool(relative.parent))
