"""Refuses a request body over its limit as it arrives. Django would first spool all of it to disk."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import msgspec
from django.urls import reverse

from config import limits
from sessions_app.api.errors import Cause, Error, OverLimit

Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]
Application = Callable[..., Awaitable[None]]


def limit_bodies(application: Application) -> Application:
    uploads = reverse("api-uploads")

    async def limited(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        name = "MAX_UPLOAD_BYTES" if scope["path"] == uploads else "MAX_REQUEST_BYTES"
        room = getattr(limits, name)
        if int(dict(scope["headers"]).get(b"content-length", 0)) > room:
            return await _refuse(name, send)

        async def counted() -> Mapping[str, Any]:
            nonlocal room
            message = await receive()
            room -= len(message.get("body", b""))
            if room < 0:
                await _refuse(name, send)
                return {"type": "http.disconnect"}
            return message

        await application(scope, counted, send)

    return limited


async def _refuse(name: str, send: Send) -> None:
    error = OverLimit(name)
    body = msgspec.json.encode(Error(Cause(error.default_code, str(error))))
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": error.status_code, "headers": headers})
    await send({"type": "http.response.body", "body": body})
