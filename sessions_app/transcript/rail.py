"""The rail: a thread's messages as one line of turns, epochs, branches and boundaries."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from msgspec import Struct

from sessions_app.transcript.text import one_line
from sessions_app.transcript.usage import Usage
from sessions_app.transcript.values import TYPED, Compaction, Entry, Kind, Request, Status

HEALTHY_CACHE_HIT = 0.9
LABEL_WIDTH = 140
ASKED = TYPED | {Kind.BRIEF}
ANSWERED = frozenset({Kind.REPLY, Kind.TOOL, Kind.ERROR})


class NodeKind(StrEnum):
    TURN = "turn"
    EPOCH = "epoch"
    BRANCH = "branch"
    COMPACTION = "compaction"
    SUPERSEDED = "superseded"


class Branch(Struct, rename="camel"):
    """A subagent's thread and what it came to."""

    thread_id: UUID
    label: str
    agent_type: str
    usage: Usage


class TurnTokens(Struct, rename="camel"):
    input_tokens: int | None
    output_tokens: int | None
    cache_hit: float | None  # the share of the input that was read from the cache


class RailNode(Struct, rename="camel", omit_defaults=True):
    kind: NodeKind
    message_id: UUID
    index: int
    at: datetime | None
    label: str
    # Of its first message, except that a turn with any text is a reply.
    message_kind: Kind
    model: str = ""
    switches_model: bool = False
    tools: list[str] = []
    failed_tools: int = 0
    failed: bool = False  # the request itself
    tokens: TurnTokens | None = None
    compaction: Compaction | None = None
    continuation_id: UUID | None = None  # the summary that a compaction left behind
    branch: Branch | None = None
    replayed: bool = False
    has_exchange: bool = False
    unattributed: bool = False

    @property
    def missed_cache(self) -> bool:
        hit = self.tokens.cache_hit if self.tokens else None
        return hit is not None and hit < HEALTHY_CACHE_HIT


def build(
    entries: Iterable[Entry],
    requests: Mapping[str, Request],
    branches: Mapping[UUID, list[Branch]],
    model: str = "",
) -> list[RailNode]:
    """`branches` are by spawning message, and `model` is the one in use before the first entry."""
    rail = _Rail(requests, model)
    for entry in entries:
        rail.add(entry)
        for branch in branches.get(entry.id, ()):
            rail.nodes.append(node := _node(NodeKind.BRANCH, entry))
            node.label, node.branch = branch.label or node.label, branch
            node.failed = entry.tool is not None and entry.tool.status == Status.FAILED
    return rail.nodes


class _Rail:
    def __init__(self, requests: Mapping[str, Request], model: str) -> None:
        self.requests = requests
        self.model = model
        self.nodes: list[RailNode] = []
        self.turns: dict[str, RailNode] = {}  # by request
        self.unanswered: int | None = None  # where the latest prompt stands, until a model answers it
        self.in_superseded = False

    def add(self, entry: Entry) -> None:
        if entry.kind == Kind.COMPACTION:
            self.nodes.append(node := _node(NodeKind.COMPACTION, entry))
            node.compaction = entry.detail.compaction or Compaction()
            self.turns.pop("", None)
        elif entry.superseded:
            self._add_superseded(entry)
        elif entry.kind == Kind.CONTINUATION:
            self._add_continuation(entry)
        elif entry.kind in ASKED:
            self.unanswered = len(self.nodes)
            self.nodes.append(_node(NodeKind.TURN, entry))
            self.turns.pop("", None)
        elif entry.kind in ANSWERED:
            self._add_answer(entry)
        if not entry.superseded:
            self.in_superseded = False

    def _add_superseded(self, entry: Entry) -> None:
        """An exchange runs from a prompt to the next. A reply that was dropped alone is one too."""
        if entry.kind == Kind.PROMPT or (entry.kind in ANSWERED and not self.in_superseded):
            self.nodes.append(_node(NodeKind.SUPERSEDED, entry))
            self.in_superseded = True

    def _add_continuation(self, entry: Entry) -> None:
        if self.nodes and self.nodes[-1].kind == NodeKind.COMPACTION:
            self.nodes[-1].continuation_id = entry.id
        else:
            self.nodes.append(_node(NodeKind.TURN, entry))

    def _add_answer(self, entry: Entry) -> None:
        # Where the file names no request, a turn is a reply and the calls that follow it.
        turn = self.turns.get(entry.request) if entry.request or entry.tool else None
        if turn is None:
            turn = self.turns[entry.request] = self._open_turn(entry)
        if entry.tool:
            turn.tools.append(entry.tool.name)
            turn.failed_tools += entry.tool.status == Status.FAILED
        elif entry.text and turn.message_kind == Kind.TOOL:
            turn.label, turn.message_kind = one_line(entry.text, LABEL_WIDTH), entry.kind
        turn.failed |= entry.kind == Kind.ERROR

    def _open_turn(self, entry: Entry) -> RailNode:
        turn = _node(NodeKind.TURN, entry)
        if entry.kind == Kind.REPLY and not entry.text:
            turn.message_kind = Kind.TOOL
        if request := self.requests.get(entry.request):
            hit = request.cache_read_tokens / request.input_tokens if request.input_tokens else None
            turn.tokens = TurnTokens(request.input_tokens, request.output_tokens, hit)
            turn.failed = request.failed
        if entry.model and entry.kind != Kind.ERROR:
            if entry.model != self.model:
                turn.switches_model = bool(self.model)
                self._open_epoch(turn)
            self.unanswered = None
        self.nodes.append(turn)
        return turn

    def _open_epoch(self, turn: RailNode) -> None:
        """A prompt joins its reply's epoch."""
        self.model = turn.model
        position = len(self.nodes) if self.unanswered is None else self.unanswered
        first = turn if self.unanswered is None else self.nodes[position]
        epoch = RailNode(
            NodeKind.EPOCH, first.message_id, first.index, first.at, self.model, first.message_kind
        )
        epoch.model, epoch.replayed = self.model, first.replayed
        self.nodes.insert(position, epoch)


def _node(kind: NodeKind, entry: Entry) -> RailNode:
    label = f"{entry.tool.name} {entry.text}" if entry.tool else entry.text
    return RailNode(
        kind,
        entry.id,
        entry.index,
        entry.at,
        one_line(label, LABEL_WIDTH),
        entry.kind,
        model=entry.model,
        replayed=entry.replayed,
        has_exchange=bool(entry.detail.exchange),
        unattributed=entry.detail.unattributed,
    )
