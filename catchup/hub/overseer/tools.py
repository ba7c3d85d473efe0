"""The overseer's read-only tools. Each is its own arguments, and its docstring is its description."""

from typing import Annotated, Any, ClassVar, Literal

import msgspec
from django.db.models import Q
from django.http import Http404
from django.utils.timesince import timesince
from msgspec import Meta, Struct

from catchup.hub.overseer import results
from catchup.hub.overseer.health import health
from catchup.hub.overseer.scope import Scope
from config import limits
from events_app.api.fields import MAX_ID
from events_app.api.shapes import InboxItem, SystemEvent
from events_app.values import NEEDS
from sessions_app import access
from sessions_app.models import State
from sessions_app.models.sessions import SessionQuerySet
from sessions_app.transcript.text import clean
from sessions_app.transcript.values import Entry, Status

OUTPUT_CHARS = 2000

Text = Annotated[str, Meta(max_length=limits.MAX_QUERY_CHARS, pattern=r"^[^\u0000]*$")]
SessionId = Annotated[Text, Meta(description="A session's id, or the start of it.")]
Limit = Annotated[int, Meta(ge=1, le=limits.MAX_PAGE_SIZE)]
Id = Annotated[int, Meta(ge=1, le=MAX_ID)]


class Tool(Struct, rename="camel", forbid_unknown_fields=True):
    name: ClassVar[str]

    def run(self, scope: Scope) -> Struct:
        raise NotImplementedError

    @classmethod
    def description(cls) -> str:
        return " ".join(str(cls.__doc__).split())

    @classmethod
    def schema(cls) -> dict[str, Any]:
        schema = msgspec.json.schema(cls)["$defs"][cls.__name__]
        return {key: value for key, value in schema.items() if key not in ("title", "description")}


class QueryEvents(Tool):
    """Recorded events, newest first, such as completed, failed, blocked, needs_decision, commit, pull_request
    and link_seen. `query` matches their summaries."""

    name = "query_events"
    session_id: SessionId = ""
    event_type: Text = ""
    query: Text = ""
    attention_candidate: bool | None = None
    before_id: Id | None = None
    limit: Limit = 30

    def run(self, scope: Scope) -> results.Events:
        events = scope.events.matching(
            event_type=self.event_type, q=self.query, attention=self.attention_candidate
        )
        if self.session_id:
            events = events.filter(session=scope.session(self.session_id))
        page = events.page(self.limit, before=self.before_id, after=None)
        return results.Events([SystemEvent.of(event) for event in page.events], page.has_more)


class QueryInbox(Tool):
    """What needs a person, most urgent first, and why. The scope `team` adds sessions that others share."""

    name = "query_inbox"
    session_id: SessionId = ""
    active_only: bool = True
    scope: Literal["mine", "team"] = "mine"
    limit: Limit = 30

    def run(self, scope: Scope) -> results.Items:
        items = scope.items.active() if self.active_only else scope.items.active_first()
        if self.session_id:
            items = items.filter(session=scope.session(self.session_id))
        elif self.scope == "mine":
            items = items.filter(session__owner=scope.person)
        found = [InboxItem.of(item) for item in items[: self.limit + 1]]
        return results.Items(found[: self.limit], len(found) > self.limit)


class GetSessionState(Tool):
    """One session's state, open inbox item, last prompt and reply, last test run, plan and changed files."""

    name = "get_session_state"
    session_id: SessionId

    def run(self, scope: Scope) -> results.SessionState:
        session = scope.session(self.session_id)
        facts = access.get_thread(session).facts
        item = scope.items.filter(session=session, resolved_at=None).first()
        return results.SessionState(
            session=results.Worker.of(session),
            inbox_item=InboxItem.of(item) if item else None,
            last_prompt=facts.last_prompt,
            last_reply=facts.last_reply,
            last_test=facts.last_test,
            plan=facts.plan,
            files_changed=facts.files_changed,
        )


class GetSessionRecentOutput(Tool):
    """The last messages of a session's main thread, oldest first. A long one loses its middle."""

    name = "get_session_recent_output"
    session_id: SessionId
    limit: Limit = 10

    def run(self, scope: Scope) -> results.RecentOutput:
        session = scope.session(self.session_id)
        newest = access.get_thread(session).messages.filter(superseded=False).order_by("-index")
        entries = newest[: self.limit].entries(without=("body", "thinking"))
        return results.RecentOutput(results.Worker.of(session), [_output(each) for each in reversed(entries)])


class GetWorkerHealth(Tool):
    """The state that a session's agent reported and the state that the hub observed, with the evidence."""

    name = "get_worker_health"
    session_id: SessionId

    def run(self, scope: Scope) -> results.Health:
        return health(scope, scope.session(self.session_id))


class ExplainPriority(Tool):
    """Why an inbox item stands where it does, and the events behind it. Name the item or its session."""

    name = "explain_priority"
    item_id: Id | None = None
    session_id: SessionId = ""

    def __post_init__(self) -> None:
        if not (self.item_id or self.session_id):
            raise ValueError("Give an itemId or a sessionId.")

    def run(self, scope: Scope) -> results.Explanation:
        named = Q(id=self.item_id) if self.item_id else Q(session=scope.session(self.session_id))
        item = scope.items.filter(named).order_by("-id").first()
        if item is None:
            raise Http404("There is no such inbox item.")
        own = item.session.owner_id == scope.person.id
        inbox = scope.items.filter(session__owner=scope.person) if own else scope.items
        order = list(inbox.active().values_list("id", flat=True))
        table = ", ".join(f"{need.category} {need.priority}" for need in NEEDS.values())
        explanation = (
            f"{item.reason_for_priority} That makes it {item.category}, priority {item.priority}, and it was "
            f"raised {timesince(item.opened_at)} ago. Items go by priority ({table}), then by age."
        )
        events = scope.events.filter(id__in=item.source_event_ids).select_related("actor").order_by("id")
        rank = order.index(item.id) + 1 if item.id in order else None
        return results.Explanation(InboxItem.of(item), explanation, rank, [SystemEvent.of(e) for e in events])


class ListActiveWorkers(Tool):
    """Sessions that are not done, latest activity first, each with its latest news. `state` lists those in
    one state instead."""

    name = "list_active_workers"
    state: Literal["", "needs_you", "failed", "stale", "working", "done"] = ""
    project: Text = ""
    limit: Limit = 30

    def run(self, scope: Scope) -> results.Workers:
        sessions = scope.sessions.filter(project__iexact=self.project) if self.project else scope.sessions
        if self.state:
            return _workers(sessions.in_state(self.state), self.limit)
        return _workers(sessions.exclude(recorded_state=State.DONE), self.limit)


class SearchPeers(Tool):
    """Find sessions by words of their title or project, or by the start of their id."""

    name = "search_peers"
    query: Text
    limit: Limit = 20

    def run(self, scope: Scope) -> results.Workers:
        sessions = scope.sessions
        return _workers(sessions.named(self.query) | sessions.with_prefix(self.query.strip()), self.limit)


TOOLS: dict[str, type[Tool]] = {tool.name: tool for tool in Tool.__subclasses__()}


def _workers(sessions: SessionQuerySet, limit: int) -> results.Workers:
    found = list(sessions.listed().select_related("owner", "device")[: limit + 1])
    return results.Workers([results.Worker.of(session) for session in found[:limit]], len(found) > limit)


def _output(entry: Entry) -> results.Output:
    status = entry.tool.status if entry.tool else None
    failure = clean(entry.output, OUTPUT_CHARS) if status == Status.FAILED else ""
    text = clean(entry.text, OUTPUT_CHARS)
    return results.Output(entry.id, entry.index, entry.kind.role, entry.at, text, status, failure)
