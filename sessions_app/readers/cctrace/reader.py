"""cctrace's wire traces: the HTTP exchanges between an agent and its model."""

import re
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct, field

from sessions_app.readers.base import Reader
from sessions_app.readers.cctrace import redaction, turns
from sessions_app.readers.cctrace.exchange import Exchange, is_model_call, session_id_of
from sessions_app.readers.cctrace.routing import Route, Router
from sessions_app.readers.cctrace.timeline import Timeline
from sessions_app.readers.cctrace.turns import Origin
from sessions_app.readers.fields import Record, count_of, digest, object_of, parse, text_of, texts_of
from sessions_app.transcript.findings import MAIN, Findings
from sessions_app.transcript.records import salvage
from sessions_app.transcript.values import Entry, Kind, Request, Step, ThreadKind

CWD = re.compile(r"(?:[Ww]orking directory: |<cwd>)((?:/|[A-Za-z]:\\)[^<\r\n]*)")


class Stub(Struct, array_like=True):
    """A slimmed exchange. Only the one that it names has its history, and so knows its thread."""

    request: Request
    origin: Origin
    signature: str


class Conversations(Struct, omit_defaults=True):
    router: Router = field(default_factory=Router)
    timelines: dict[str, Timeline] = {}


class TraceReader(Reader):
    format = agent = "cctrace"
    label = "cctrace"
    shares_files = True

    sessions: dict[str, Conversations] = {}
    homes: dict[str, tuple[str, str]] = {}  # the session and thread of each exchange read so far
    stubs: dict[str, dict[str, Stub]] = {}  # by the exchange that they wait for

    @classmethod
    def folders(cls, environ: Mapping[str, str], home: Path) -> list[Path]:
        return [Path(environ.get("XDG_DATA_HOME") or home / ".local/share") / "cctrace/traces"]

    @classmethod
    def recognises(cls, path: Path, head: list[Record]) -> bool:
        return any("url" in object_of(record, "request") and "response" in record for record in head)

    @classmethod
    def find_hints(cls, path: Path, head: list[Record]) -> dict[str, str]:
        if path.parent.name == ".cctrace":
            return {"cwd": str(path.parent.parent)}
        sent = (record for record in head if is_model_call(object_of(record, "request")))
        return next(({"cwd": cwd} for record in sent if (cwd := _cwd(Exchange.of(record)))), {})

    @classmethod
    def redact(cls, data: bytes) -> bytes:
        return b"\n".join(map(redaction.redact, data.split(b"\n")))

    @classmethod
    def session_of(cls, path: str, line: bytes) -> str:
        record = parse(line) or next(iter(salvage(line)[0]), {})
        return session_id_of(object_of(record, "request")) or _bucket(path)

    def read(self, record: Record, found: Findings) -> None:
        sent = object_of(record, "request")
        found.unknown += not sent
        if not is_model_call(sent) or (exchange := Exchange.of(record)).id in self.homes:
            return
        origin = Origin(found.location, exchange.started, exchange.ended, exchange.id, exchange.request.model)
        if "_cctrace_stub" in exchange.body:
            self._read_stub(exchange, origin, found)
            return
        session_id = exchange.session_id or _bucket(self.path)
        conversations = self.sessions.setdefault(session_id, Conversations())
        main = conversations.timelines.get(MAIN)
        route, continues = conversations.router.route(exchange, main.peak if main else 0)
        session = found.session(session_id)
        if route.thread == MAIN and not main:
            session.cwd = _cwd(exchange)
        timeline = conversations.timelines.setdefault(route.thread, Timeline())
        stubs = self.stubs.pop(exchange.id, {})
        for stub in stubs.values():
            timeline.slimmed.setdefault(stub.signature, []).append(stub.origin)
        self.homes |= dict.fromkeys([exchange.id, *stubs], (session_id, route.thread))
        steps = timeline.read(exchange, origin, is_continuation=continues)
        timeline.slimmed = {}
        thread = session.thread(route.thread)
        thread.kind, thread.label = route.kind, route.label
        thread.steps += [*(stub.request for stub in stubs.values()), exchange.request, *_voiced(steps, route)]

    def _read_stub(self, exchange: Exchange, origin: Origin, found: Findings) -> None:
        keeper = text_of(exchange.body, "keptPairId")
        if keeper not in self.homes:
            signature = digest(*turns.marks_of(exchange.reply))
            self.stubs.setdefault(keeper, {})[exchange.id] = Stub(exchange.request, origin, signature)
            return
        session_id, thread = self.homes[exchange.id] = self.homes[keeper]
        timeline = self.sessions[session_id].timelines[thread]
        claimed = timeline.claim(exchange.reply, origin, count_of(exchange.body, "historyLen"))
        found.session(session_id).thread(thread).steps += [exchange.request, *(claimed or [])]


def _bucket(path: str) -> str:
    """The session of the exchanges that name none."""
    return f"trace-{path.rpartition('/')[2].partition('.jsonl')[0]}"


def _voiced(steps: list[Step], route: Route) -> list[Step]:
    """Nobody types to a subagent or a utility call."""
    for step in steps:
        if route.kind != ThreadKind.MAIN and isinstance(step, Entry) and step.kind.role == "user":
            step.kind = Kind.BRIEF
    return steps


def _cwd(exchange: Exchange) -> str:
    texts = [*exchange.system, *(text for turn in exchange.history[:2] for text in texts_of(turn.blocks))]
    return next((match[1].strip() for text in texts if (match := CWD.search(text))), "")
