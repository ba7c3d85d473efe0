from typing import Any
from uuid import UUID

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from sessions_app import access
from sessions_app.api.inputs import Input
from sessions_app.models import Session, Thread
from summaries_app import scheduling, summary, viewers
from summaries_app.configuration import resolver
from summaries_app.summary import Summary


class SummaryQuery(Input):
    thread = serializers.UUIDField(required=False)


class Opening(Input):
    model = serializers.CharField(max_length=200, allow_blank=True, default="")
    effort = serializers.CharField(max_length=40, allow_blank=True, default="")
    thread = serializers.UUIDField(required=False, help_text="As the query parameter.")


class LeavingQuery(Input):
    reloading = serializers.BooleanField(
        default=False, help_text="Let running calls go on for two seconds, in case the viewer comes back."
    )


class ViewerPath(Input):
    viewerId = serializers.CharField(max_length=200, trim_whitespace=False)


VIEWER_ID = OpenApiParameter("viewer_id", {"type": "string", "maxLength": 200}, OpenApiParameter.PATH)


def requested_thread(request: Request, session_id: UUID, named: UUID | None = None) -> Thread:
    session = access.get_session(access.caller(request), session_id, Session.objects.select_related("owner"))
    return access.get_thread(session, SummaryQuery.read(request.query_params).get("thread", named))


@extend_schema(tags=["summary"])
class SummaryView(APIView):
    @extend_schema(operation_id="get_summary", parameters=[SummaryQuery], responses=Summary)
    def get(self, request: Request, session_id: UUID) -> Response:
        """The summary as it stands. This never starts a fold."""
        return Response(summary.read(access.caller(request), requested_thread(request, session_id)))


@extend_schema(tags=["summary"])
class RewriteView(APIView):
    @extend_schema(operation_id="rewrite_summary", parameters=[SummaryQuery], request=None, responses=Summary)
    def post(self, request: Request, session_id: UUID) -> Response:
        """Have it written again, while someone holds a lease. The old ledger stays until the new is whole."""
        thread = requested_thread(request, session_id)
        viewers.write_again(thread=thread)
        return Response(summary.read(access.caller(request), thread))


@extend_schema(tags=["summary"])
class ViewerView(APIView):
    @extend_schema(
        operation_id="open_summary", parameters=[SummaryQuery, VIEWER_ID], request=Opening, responses=Summary
    )
    def put(self, request: Request, session_id: UUID, viewer_id: str) -> Response:
        """Open or renew a 15 s lease. A new one starts or joins the fold, with the model and effort given."""
        person, opening = access.caller(request), Opening.read(request.data or {})
        thread = requested_thread(request, session_id, opening.pop("thread", None))
        _check_override(thread.session, opening)
        viewers.open_or_renew(person=person, thread=thread, key=_key(viewer_id), **opening)
        return Response(summary.read(person, thread))

    @extend_schema(operation_id="leave_summary", parameters=[LeavingQuery, VIEWER_ID], responses={204: None})
    def delete(self, request: Request, session_id: UUID, viewer_id: str) -> Response:
        """Leave. This does not move the seen cursor."""
        person = access.caller(request)
        session = access.get_session(person, session_id)
        viewers.leave(
            person=person, session=session, key=_key(viewer_id), **LeavingQuery.read(request.query_params)
        )
        return Response(status=204)


def _key(viewer_id: str) -> str:
    return ViewerPath.read({"viewerId": viewer_id})["viewerId"]


def _check_override(session: Session, opening: dict[str, Any]) -> None:
    """Refused here, a choice that is not allowed cannot stop the fold for the other viewers."""
    if any(opening.values()):
        try:
            scheduling.choice_for(session, **opening)
        except (resolver.NoModel, resolver.UnusableSetting) as error:
            raise serializers.ValidationError(
                {"model" if opening["model"] else "effort": str(error)}
            ) from None
