from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from msgspec.structs import asdict
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from sessions_app import health
from sessions_app.access import caller, get_session
from sessions_app.api import shapes
from sessions_app.api.inputs import PageQuery, SearchText, next_url
from sessions_app.models import Person, Session, State
from sessions_app.models.sessions import SessionQuerySet


class SessionQuery(PageQuery):
    sourceId = SearchText(help_text="The agent's own id for the session.")
    prefix = SearchText(help_text="The start of either id.")
    project = SearchText()
    agent = SearchText()
    state = serializers.ChoiceField(State.values, required=False, allow_blank=True)
    scope = serializers.ChoiceField(["mine", "team"], default="team")
    q = SearchText(help_text="Part of the title, project or agent's id.")
    beforeAt = serializers.DateTimeField(required=False, help_text="With `beforeId`, set by `next`.")
    beforeId = serializers.UUIDField(required=False)


class SessionList(Struct):
    sessions: list[shapes.SessionRow]
    next: str | None


def _rows(person: Person) -> SessionQuerySet:
    return Session.objects.with_unread(person).select_related("owner", "device")


def _matching(person: Person, query: dict[str, Any]) -> SessionQuerySet:
    sessions = _rows(person).visible_to(person).listed()
    exact = {"source_id": query.get("sourceId"), "project": query.get("project"), "agent": query.get("agent")}
    sessions = sessions.filter(**{name: value for name, value in exact.items() if value})
    if query["scope"] == "mine":
        sessions = sessions.filter(owner=person)
    if state := query.get("state"):
        sessions = sessions.in_state(state)
    if prefix := query.get("prefix"):
        sessions = sessions.with_prefix(prefix)
    sessions = sessions.named(query.get("q", ""))
    if time := query.get("beforeAt"):
        ties = Q(id__lt=query.get("beforeId", UUID(int=0)))
        sessions = sessions.filter(Q(last_activity_at__lt=time) | ties, last_activity_at__lte=time)
    return sessions


class Sessions(APIView):
    @extend_schema(operation_id="listSessions", parameters=[SessionQuery], responses=SessionList)
    def get(self, request: Request) -> Response:
        """Latest activity first."""
        query = SessionQuery.read(request.query_params)
        found = list(_matching(caller(request), query)[: query["limit"] + 1])
        rows = [shapes.session_row(session) for session in found[: query["limit"]]]
        more = None
        if len(found) > len(rows) and isinstance(time := rows[-1].last_activity_at, datetime):
            more = next_url(request, beforeAt=time.isoformat(), beforeId=rows[-1].id)
        return Response(SessionList(rows, more))


class OneSession(APIView):
    @extend_schema(operation_id="getSession", responses=shapes.SessionDetail)
    def get(self, request: Request, session_id: UUID) -> Response:
        person = caller(request)
        session = get_session(person, session_id, _rows(person))
        origin = (
            Session.objects.visible_to(person).filter(id=session.origin_id) if session.origin_id else None
        )
        damage = health.of(session)
        return Response(
            shapes.SessionDetail(
                **asdict(shapes.session_row(session)),
                cwd=session.cwd,
                branch=session.branch,
                origin_id=session.origin_id if origin else None,
                damaged_lines=damage.damaged_lines,
                unknown_records=damage.unknown_records,
                problems=damage.problems,
                threads=[shapes.thread_row(thread) for thread in session.threads_in_order()],
            )
        )
