"""Projects readings onto sessions, threads and messages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from uuid import UUID

from sessions_app import bulk, live
from sessions_app.ingest import drafts, relatives, subagents, totals
from sessions_app.ingest.changes import SessionChange
from sessions_app.ingest.reading import Reading
from sessions_app.locks import lock
from sessions_app.models import Session, SharedProject, Thread
from sessions_app.models.sessions import HISTORY_AFTER
from sessions_app.transcript import projects
from sessions_app.transcript.draft import Draft
from sessions_app.transcript.findings import MAIN
from sessions_app.transcript.ids import derive
from sessions_app.transcript.text import label, one_line
from sessions_app.transcript.values import Entry, Kind, Step, ThreadKind

FOLDER_CHARS = 1000


class Projection:
    """Making one locks the sessions that its readings concern, until the transaction ends."""

    def __init__(
        self, readings: list[Reading], also: Iterable[UUID] = (), *, replaying: bool = False
    ) -> None:
        ids = {*also, *(reading.session.id for reading in readings)}
        lock([*ids, *_family_locks(readings)])
        self.sessions = Session.objects.in_bulk(ids)
        self.purged = {id for id, session in self.sessions.items() if session.purged_at}
        self.readings = [reading for reading in readings if reading.session.id not in self.purged]
        self.replaying = replaying
        self.changes: dict[UUID, SessionChange] = {}
        self.threads: dict[UUID, Thread] = {}

    def run(self, share: Iterable[UUID] = ()) -> list[SessionChange]:
        self.readings = [reading for reading in self.readings if self._exists(reading)]
        project_keys = {id: session.project_key for id, session in self.sessions.items()}
        for reading in self.readings:
            self._describe(reading)
        self._take_in(self._draft())
        changes = list(self.changes.values())
        bulk.upsert([change.session for change in changes], Session.PROJECTED)
        bulk.upsert(list(self.threads.values()))
        subagents.attach(changes)
        changes += relatives.link(changes)
        moved = [
            each.session for each in changes if each.session.project_key != project_keys.get(each.session.id)
        ]
        self._share(share, [] if self.replaying else [each for each in moved if each.id in self.sessions])
        return changes

    def _exists(self, reading: Reading) -> bool:
        steps = (step for thread in reading.found.threads.values() for step in thread.steps)
        if any(isinstance(step, Entry) or getattr(step, "output_tokens", 0) for step in steps):
            self.sessions.setdefault(reading.session.id, reading.session)
        return reading.session.id in self.sessions

    def _describe(self, reading: Reading) -> None:
        session, found, hints = self.sessions[reading.session.id], reading.found, reading.source.hints
        change = self.changes.setdefault(session.id, SessionChange(session))
        is_main = MAIN in found.threads
        if is_main or not found.threads:
            change.at_end = reading.segment.at_end
        if is_main or not session.format:
            session.device_id, session.format = reading.source.device_id, reading.source.format
        if (title := one_line(found.title, totals.TITLE_CHARS)) and found.title_rank >= session.title_rank:
            session.title, session.title_rank = title, found.title_rank
        session.branch = one_line(found.branch) or session.branch
        session.parent_source_id = label(found.parent) or session.parent_source_id
        cwd, checkout, repository = (
            one_line(value, FOLDER_CHARS)
            for value in (
                found.cwd or hints.get("cwd", ""),
                hints.get("checkout") or found.checkout,
                hints.get("repository") or found.repository,
            )
        )
        project = projects.identify(repository=repository, checkout=checkout, cwd=cwd)
        # A subagent's file may come first, and speak from a folder of its own.
        opens = is_main and not session.message_count
        if cwd and (opens or not session.cwd):
            session.cwd = cwd
        known = projects.Project(session.project_key, session.project)
        if project.key and (opens or not known.key or (is_main and project.is_remote > known.is_remote)):
            session.project_key, session.project = project

    def _draft(self) -> dict[UUID, Draft]:
        steps: dict[UUID, list[Step]] = defaultdict(list)
        for reading in self.readings:
            for key, found in reading.found.threads.items():
                steps[derive(reading.session.id, label(key))] += found.steps
        wanted = [*steps, *(change.session.main_thread_id for change in self.changes.values())]
        stored = Thread.objects.in_bulk(wanted)
        rewrites = [reading for reading in self.readings if _ends_rewrite(reading)]
        whole = Thread.objects.filter(session__in=[reading.session.id for reading in rewrites]).in_bulk()
        self.threads = dict(whole)
        for reading in self.readings:
            self._describe_threads(reading, stored)
        loaded = drafts.load(list(self.threads.values()), steps, set(whole))
        for reading in self.readings:
            for key, found in reading.found.threads.items():
                draft = loaded[derive(reading.session.id, label(key))]
                draft.apply(found.steps, reading.holder, reading.segment.modified_at)
            if _ends_rewrite(reading) and sum(draft.drop_unseen(reading.holder) for draft in loaded.values()):
                reading.source.reconciled_generation = reading.segment.generation
        return loaded

    def _describe_threads(self, reading: Reading, stored: dict[UUID, Thread]) -> None:
        session = self.sessions[reading.session.id]
        if session.main_thread_id not in stored:
            main = Thread(id=session.main_thread_id, session=session, kind=ThreadKind.MAIN)
            self.threads.setdefault(main.id, main)
        for key, found in reading.found.threads.items():
            id = derive(session.id, label(key))
            thread = self.threads.get(id) or stored.get(id)
            thread = self.threads[id] = thread or Thread(id=id, key=label(key), kind=ThreadKind.SUBAGENT)
            thread.session = session
            if key != MAIN:
                thread.kind = found.kind if found.kind and found.kind != ThreadKind.MAIN else thread.kind
                thread.label = one_line(found.label) or thread.label
                thread.agent_type = label(found.agent_type) or thread.agent_type
                thread.spawn_key = label(found.spawn_key) or thread.spawn_key

    def _take_in(self, loaded: dict[UUID, Draft]) -> None:
        received = {reading.session.id: reading.segment.received_at for reading in self.readings}
        for thread in self.threads.values():
            change, now = self.changes[thread.session_id], received[thread.session_id]
            if taken := totals.take_in(thread, loaded[thread.id], now):
                change.threads.append(taken)
                totals.show(change.session, taken, now - HISTORY_AFTER)
        drafts.save([(thread, loaded[thread.id]) for thread in self.threads.values()])
        for id, change in self.changes.items():
            latest = change.session.last_activity_at
            change.is_history = bool(latest and latest < received[id] - HISTORY_AFTER)
            for each in change.threads:
                if each.rewritten:
                    totals.replace_plan(each.thread)

    def _share(self, asked: Iterable[UUID], new_in_project: list[Session]) -> None:
        sessions = [self.sessions[id] for id in asked if id in self.sessions and id not in self.purged]
        if new_in_project:
            # Locked, so that unsharing a project cannot miss a session that is arriving in it.
            shared = SharedProject.objects.select_for_update().filter(
                owner=new_in_project[0].owner_id,
                project_key__in={each.project_key for each in new_in_project},
            )
            keys = set(shared.order_by("id").values_list("project_key", flat=True))
            sessions += [session for session in new_in_project if session.project_key in keys]
        if sessions := [session for session in sessions if not session.shared]:
            for session in sessions:
                session.shared = True
            Session.objects.filter(id__in=[session.id for session in sessions]).update(shared=True)
            live.announce(live.Topic.SESSION, sessions)


def _ends_rewrite(reading: Reading) -> bool:
    return reading.segment.at_end and reading.segment.generation > reading.source.reconciled_generation


def _family_locks(readings: list[Reading]) -> Iterator[UUID]:
    """A copy of a session starts at its first mark or at a compaction. Two arriving together take turns."""
    for reading in readings:
        owner_id, main = reading.session.owner_id, reading.found.threads.get(MAIN)
        marked = [step for step in main.steps if isinstance(step, Entry) and step.mark] if main else []
        for entry in marked[:1] + [entry for entry in marked if entry.kind == Kind.COMPACTION][-20:]:
            yield derive(owner_id, entry.mark)
        if reading.found.parent:
            yield Session.identified(
                owner_id=owner_id, agent=reading.session.agent, source_id=reading.found.parent
            ).id
