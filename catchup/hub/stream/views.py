import asyncio
import time
from collections.abc import AsyncIterator
from functools import lru_cache
from uuid import UUID

import msgspec
from asgiref.sync import sync_to_async
from django.contrib import auth
from django.db import OperationalError, connection
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.views import APIView

from catchup.hub.stream.relay import relay
from sessions_app.access import caller
from sessions_app.live import Topic
from sessions_app.models import Device

MEDIA_TYPE = "text/event-stream"
PING_SECONDS = 15
# A revocation is announced. This bounds the wait when Redis loses the announcement.
RECHECK_SECONDS = 60
# Changes that come sooner than this after a write wait, and go out together.
REST_SECONDS = 0.05


class Stream(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> tuple[BaseRenderer, str]:
        """A browser accepts only an event stream here, but an error is JSON."""
        return super().perform_content_negotiation(request, force=True)

    @extend_schema(operation_id="stream", responses={(200, MEDIA_TYPE): OpenApiTypes.STR})
    def get(self, request: Request) -> StreamingHttpResponse:
        """Server-sent events that name what changed, among all that the caller may see.

        The event is `session`, `summary`, `events`, `inbox` or `machines`, and its data is `{"sessionId"}`,
        null when several changed. `resync` comes first, and after any gap: fetch again what you show.
        `ping` comes after 15 s of silence.
        """
        events = _events(request, caller(request).id)
        # The pool would lack this connection for as long as the stream stays open.
        _release_connection()
        return StreamingHttpResponse(events, MEDIA_TYPE, headers={"X-Accel-Buffering": "no"})


async def _events(request: Request, person_id: UUID) -> AsyncIterator[bytes]:
    checked_at = time.monotonic()
    with relay.mailbox(person_id) as mailbox:
        while True:
            changes, has_gap = await mailbox.take(PING_SECONDS)
            is_due = has_gap or time.monotonic() - checked_at > RECHECK_SECONDS
            if is_due or any(topic == Topic.ACCESS for topic, _ in changes):
                if not await sync_to_async(_may_go_on)(request):
                    return
                checked_at = time.monotonic()
            events = [_event("resync")] if has_gap else []
            events += [_event(topic, session_id) for topic, session_id in changes if topic != Topic.ACCESS]
            yield b"".join(events) or _event("ping")
            await asyncio.sleep(REST_SECONDS)


@lru_cache(maxsize=4096)
def _event(name: str, session_id: UUID | None = None) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (name.encode(), msgspec.json.encode({"sessionId": session_id}))


def _may_go_on(request: Request) -> bool:
    try:
        if isinstance(request.auth, Device):
            return Device.objects.active().filter(id=request.auth.id).exists()
        request._request.session = type(request.session)(request.session.session_key)
        return auth.get_user(request._request).is_authenticated
    except OperationalError:
        return False
    finally:
        _release_connection()


def _release_connection() -> None:
    if not connection.in_atomic_block:
        connection.close()
