"""Sessions, threads and messages as the API shows them."""

from datetime import datetime
from uuid import UUID

from msgspec import Struct

from sessions_app.models import Session, State, Thread
from sessions_app.transcript import usage
from sessions_app.transcript.usage import ModelUsage, Usage
from sessions_app.transcript.values import Compaction, Entry, Kind, ThreadKind, Tool


class SessionRow(Struct, rename="camel"):
    id: UUID
    source_id: str
    agent: str
    title: str
    project: str
    owner: str
    machine: str
    shared: bool
    state: State
    headline: str
    headline_message_id: UUID | None
    unread: int
    started_at: datetime | None
    last_activity_at: datetime | None


class Counts(Struct, rename="camel"):
    messages: int
    prompts: int
    tool_calls: int
    compactions: int
    superseded: int


class ThreadRow(Struct, rename="camel"):
    id: UUID
    kind: ThreadKind
    label: str
    agent_type: str
    spawn_message_id: UUID | None
    counts: Counts
    usage: Usage
    models: list[ModelUsage]


class SessionDetail(SessionRow):
    cwd: str
    branch: str
    origin_id: UUID | None
    damaged_lines: int
    unknown_records: int
    problems: list[str]
    threads: list[ThreadRow]


class MessageRow(Struct, rename="camel"):
    id: UUID
    index: int
    role: str
    kind: Kind
    text: str
    at: datetime | None
    model: str
    superseded: bool
    replayed: bool
    unattributed: bool
    images: int
    tool: Tool | None
    input: str
    output: str
    thinking: str
    compaction: Compaction | None


def session_row(session: Session) -> SessionRow:
    return SessionRow(
        session.id,
        session.source_id,
        session.agent,
        session.title,
        session.project,
        session.owner.username,
        str(session.device or ""),
        session.shared,
        session.state,
        session.headline,
        session.headline_message_id,
        session.unread,
        session.started_at,
        session.last_activity_at,
    )


def thread_row(thread: Thread) -> ThreadRow:
    return ThreadRow(
        id=thread.id,
        kind=ThreadKind(thread.kind),
        label=thread.label,
        agent_type=thread.agent_type,
        spawn_message_id=thread.spawn_message_id,
        counts=Counts(
            thread.message_count, thread.prompts, thread.tool_calls, thread.compactions, thread.superseded
        ),
        usage=usage.total(thread.tallies),
        models=usage.by_model(thread.tallies),
    )


def message_row(entry: Entry) -> MessageRow:
    return MessageRow(
        id=entry.id,
        index=entry.index,
        role=entry.kind.role,
        kind=entry.kind,
        text=entry.text,
        at=entry.at,
        model=entry.model,
        superseded=entry.superseded,
        replayed=entry.replayed,
        unattributed=entry.detail.unattributed,
        images=sum(count for _, count in entry.detail.images),
        tool=entry.tool,
        input=entry.body,
        output=entry.output,
        thinking=entry.thinking,
        compaction=entry.detail.compaction,
    )
