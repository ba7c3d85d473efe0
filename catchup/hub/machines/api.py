from datetime import datetime
from uuid import UUID

from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from sessions_app.access import caller
from sessions_app.accounts import devices
from sessions_app.api.inputs import PageQuery, next_url
from sessions_app.models import Device
from sessions_app.protocol import Report


class MachineQuery(PageQuery):
    after = serializers.UUIDField(required=False, help_text="Set by `next`.")


class Machine(Struct, rename="camel"):
    id: UUID
    name: str
    upload_only: bool
    created_at: datetime
    last_contact_at: datetime | None
    quiet: bool
    report: Report


class MachineList(Struct):
    machines: list[Machine]
    next: str | None


def _row(each: Device) -> Machine:
    return Machine(
        each.id,
        str(each),
        each.upload_only,
        each.created_at,
        each.last_contact_at,
        each.is_quiet,
        each.report,
    )


class Machines(APIView):
    @extend_schema(operation_id="listMachines", parameters=[MachineQuery], responses=MachineList)
    def get(self, request: Request) -> Response:
        """The caller's own machines, each with its collector's latest report."""
        query = MachineQuery.read(request.query_params)
        later = devices.of(caller(request)).filter(id__gt=query.get("after", UUID(int=0))).order_by("id")
        found = list(later[: query["limit"] + 1])
        rows = [_row(each) for each in found[: query["limit"]]]
        more = next_url(request, after=rows[-1].id) if len(found) > len(rows) else None
        return Response(MachineList(rows, more))


class OneMachine(APIView):
    @extend_schema(operation_id="revokeMachine", responses={204: None})
    def delete(self, request: Request, machine_id: UUID) -> Response:
        """Revoke its token at once, open streams included. What it uploaded stays."""
        devices.revoke(person=caller(request), device_id=machine_id)
        return Response(status=204)
