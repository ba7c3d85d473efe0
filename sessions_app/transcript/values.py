"""The one message model that every reader yields and everything after it consumes."""

from datetime import datetime
from enum import StrEnum
from uuid import UUID

from msgspec import Struct, field


class Kind(StrEnum):
    PROMPT = "prompt"
    COMMAND = "command"  # "/name args" or "!shell escape"
    REPLY = "reply"
    TOOL = "tool"
    BRIEF = "brief"  # what a subagent was asked to do
    NOTICE = "notice"  # harness text worth showing, such as a command's output
    COMPACTION = "compaction"
    CONTINUATION = "continuation"  # the summary that replaces compacted history
    INTERRUPT = "interrupt"
    ERROR = "error"  # the provider failed the turn

    @property
    def role(self) -> str:
        """`user` is kept for what a person typed."""
        if self in TYPED:
            return "user"
        return {Kind.REPLY: "assistant", Kind.TOOL: "tool"}.get(self, "system")


TYPED = frozenset({Kind.PROMPT, Kind.COMMAND})


class ThreadKind(StrEnum):
    MAIN = "main"
    SUBAGENT = "subagent"
    UTILITY = "utility"


class Action(StrEnum):
    """What a tool does, whatever its agent calls it. It decides what `Entry.body` holds."""

    SHELL = "shell"  # the whole command
    EDIT = "edit"  # a unified diff
    READ = "read"
    SEARCH = "search"
    WEB = "web"
    SPAWN = "spawn"  # the subagent's brief
    PLAN = "plan"
    ASK = "ask"  # the questions put to the person
    PROPOSE = "propose"  # a plan that awaits approval
    OTHER = "other"  # the arguments, as JSON


class Status(StrEnum):
    RUNNING = "running"
    OK = "ok"
    FAILED = "failed"
    REFUSED = "refused"  # declined or interrupted by the person


class Progress(StrEnum):
    PENDING = "pending"
    IN_PROGRESS = "in_progress"
    COMPLETED = "completed"


class PlanStep(Struct):
    text: str
    status: Progress


class Tool(Struct, omit_defaults=True, rename="camel"):
    name: str
    action: Action
    status: Status
    paths: list[str] = []
    exit_code: int | None = None
    plan: list[PlanStep] | None = None  # the whole plan after this call
    child: str = ""  # the key of the thread it spawned, where the file names it
    agent_type: str = ""


class Compaction(Struct, omit_defaults=True, rename="camel"):
    """Whatever the file does not show stays None."""

    mode: str | None = None  # "fold" or "rewrite"
    trigger: str | None = None
    turns_before: int | None = None
    turns_after: int | None = None
    tokens_before: int | None = None
    tokens_after: int | None = None


class Detail(Struct, omit_defaults=True):
    tool: Tool | None = None
    compaction: Compaction | None = None
    # None where the file does not say: such a reply ends its turn if no more work follows it.
    ends_turn: bool | None = None
    # Where the stored records stand that hold this message's images, and its wire exchange.
    images: list[tuple[str, int]] = []  # location, number of images there
    exchange: str = ""
    unattributed: bool = False  # a wire reply that no request is known to have written


class Entry(Struct):
    """A message as a plain value."""

    key: str  # the agent's own id, unique in its thread and the same in every copy of the history
    kind: Kind
    text: str = ""  # for a tool step, the one line that stands for it
    at: datetime | None = None
    body: str = ""
    output: str = ""
    thinking: str = ""
    model: str = ""
    request: str = ""  # the key of the Request that wrote it
    # On prompts and compactions: an id that no unrelated session can have, but that a fork would copy.
    mark: str = ""
    replayed: bool = False
    detail: Detail = field(default_factory=Detail)
    # The hub assigns the rest.
    id: UUID = UUID(int=0)
    index: int = 0  # order of arrival in the thread, from 1
    superseded: bool = False

    @property
    def tool(self) -> Tool | None:
        return self.detail.tool


class Result(Struct):
    """What became of the tool step with this key. A field left as None keeps its value."""

    key: str
    status: Status | None = None
    output: str | None = None
    at: datetime | None = None
    exit_code: int | None = None
    text: str | None = None
    body: str | None = None
    paths: list[str] | None = None
    plan: list[PlanStep] | None = None
    child: str | None = None
    images: tuple[str, int] | None = None


class Request(Struct):
    """One billed call to a model. Repeats of a key merge, keeping the largest of each figure."""

    key: str
    model: str = ""
    input_tokens: int | None = None  # cached tokens included; None when the file does not say
    output_tokens: int | None = None  # reasoning included
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    calls: int = 1  # 0 for a total reported apart from the calls it covers
    failed: bool = False
    replayed: bool = False


class Supersede(Struct):
    """The messages from `first` to `last`, both included, left the history (or came back to it)."""

    first: str
    last: str
    superseded: bool = True


Step = Entry | Result | Request | Supersede
