"""What a reader found in one run of records."""

from dataclasses import dataclass, field
from enum import IntEnum

from sessions_app.transcript.values import Step, ThreadKind

MAIN = ""


class TitleRank(IntEnum):
    """A title replaces one of the same rank or lower."""

    FIRST_PROMPT = 1
    RECAP = 2
    GENERATED = 3
    CHOSEN = 4


@dataclass(slots=True)
class FoundThread:
    """Steps apply in order. An Entry with a known key updates that message where it stands."""

    steps: list[Step] = field(default_factory=list)
    kind: ThreadKind | None = None
    label: str = ""
    agent_type: str = ""
    spawn_key: str = ""  # the key of the tool step that spawned it, where the file names it


@dataclass(slots=True)
class FoundSession:
    """A session comes to exist with its first message. Empty fields keep their stored values."""

    threads: dict[str, FoundThread] = field(default_factory=dict)
    title: str = ""
    title_rank: TitleRank = TitleRank.GENERATED
    cwd: str = ""
    branch: str = ""
    repository: str = ""  # the remote's URL
    checkout: str = ""  # the main worktree's folder
    parent: str = ""  # the agent's id for the session this one was forked from

    def thread(self, key: str = MAIN) -> FoundThread:
        if key not in self.threads:
            self.threads[key] = FoundThread()
        return self.threads[key]


@dataclass(slots=True)
class Findings:
    sessions: dict[str, FoundSession] = field(default_factory=dict)
    location: str = ""  # where the record being read is stored
    damaged: int = 0
    unknown: int = 0  # records of a type the reader has never heard of

    def session(self, source_id: str) -> FoundSession:
        if source_id not in self.sessions:
            self.sessions[source_id] = FoundSession()
        return self.sessions[source_id]
