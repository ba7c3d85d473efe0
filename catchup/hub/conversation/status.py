"""What the page's header says about a session right now."""

import shlex
from dataclasses import dataclass

from django.db.models import QuerySet, Sum

from sessions_app import seen
from sessions_app.models import Person, Session, Source, State, Thread
from sessions_app.readers import READERS
from sessions_app.transcript.values import Entry, Status

# How far from the end a call with no result still counts as running.
RECENT = 20
AGENTS_WITH_HOOKS = ("claude", "codex")


@dataclass(slots=True)
class Standing:
    session: Session
    thread: Thread
    cursor: int
    end: Entry | None
    running: Entry | None
    damaged_lines: int

    @property
    def read_through(self) -> int:
        """Unread begins after this index."""
        if self.thread.id != self.session.main_thread_id:
            return self.cursor
        return max(self.cursor, self.session.known_through, self.session.history_through)

    @property
    def unread(self) -> int:
        return max(self.thread.message_count - self.read_through, 0)

    @property
    def is_open(self) -> bool:
        return self.session.state in (State.WORKING, State.STALE, State.NEEDS_YOU)

    @property
    def machine_is_quiet(self) -> bool:
        return self.is_open and self.session.device is not None and self.session.device.is_quiet

    @property
    def lacks_hooks(self) -> bool:
        device, agent = self.session.device, self.session.agent
        return (
            self.is_open
            and agent in AGENTS_WITH_HOOKS
            and device is not None
            and agent not in device.report.hooks
        )


def standing(person: Person, thread: Thread) -> Standing:
    session = thread.session
    latest = thread.messages.filter(index__range=(thread.message_count - RECENT, thread.message_count))
    recent = latest.order_by("-index").entries(without=("body", "output", "thinking"))
    calls = (
        each for each in recent if each.tool and each.tool.status == Status.RUNNING and not each.superseded
    )
    damaged = sources_of(session).aggregate(lines=Sum("damaged_lines", default=0))["lines"]
    cursor = seen.position(person, thread.id)
    return Standing(session, thread, cursor, next(iter(recent), None), next(calls, None), damaged)


def sources_of(session: Session) -> QuerySet[Source]:
    return Source.objects.filter(session_ids__contains=[session.id])


def agent_label(session: Session) -> str:
    labels = (reader.label for reader in READERS.values() if reader.agent == session.agent)
    return next(labels, session.agent)


def resume_command(session: Session) -> str:
    reader = READERS.get(session.format)
    # The id comes from the transcript, and the agent would read one with a leading dash as an option.
    if not reader or not reader.resume or session.source_id.startswith("-"):
        return ""
    command = shlex.join([*reader.resume, session.source_id])
    if session.cwd:
        command = f"cd {'-- ' if session.cwd.startswith('-') else ''}{shlex.quote(session.cwd)} && {command}"
    # Quoting does not stop a terminal from acting on a pasted control character.
    return command if command.isprintable() else ""
