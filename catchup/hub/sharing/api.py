"""What only a session's owner may do with it."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from catchup.hub.purge import purge
from sessions_app import sharing
from sessions_app.access import caller, get_own_session
from sessions_app.api.inputs import Input
from sessions_app.api.sessions import OneSession


class SharingBody(Input):
    shared = serializers.BooleanField()
    project = serializers.BooleanField(
        default=False, help_text="Apply it to all the caller's sessions in the project, past and future."
    )


class Shared(Struct, rename="camel"):
    shared: bool
    project_shared: bool


class Sharing(APIView):
    @extend_schema(operation_id="shareSession", request=SharingBody, responses=Shared)
    def put(self, request: Request, session_id: UUID) -> Response:
        """Show one of the caller's sessions to the team, or make it private again."""
        session, asked = get_own_session(caller(request), session_id), SharingBody.read(request.data)
        sharing.share(session, asked["shared"], whole_project=asked["project"])
        return Response(Shared(asked["shared"], sharing.project_is_shared(session)))


class PurgeableSession(OneSession):
    @extend_schema(operation_id="purgeSession", responses={204: None})
    def delete(self, request: Request, session_id: UUID) -> Response:
        """Remove one of the caller's sessions for good. It is never uploaded again."""
        purge(person=caller(request), session=get_own_session(caller(request), session_id))
        return Response(status=204)
