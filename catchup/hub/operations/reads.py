"""Answers plain reads on standing threads, through Django's WSGI handler.

Its ASGI handler starts a thread for each request and hops to it several times, which takes longer than most
reads do. It keeps what could hold a thread for long: a body on its way in, or a stream on its way out.
"""

from typing import Any, cast

from a2wsgi import WSGIMiddleware
from django.core.handlers.wsgi import WSGIHandler

from catchup.hub.operations.bodies import Application, Receive, Send

THREADS = 16
STREAMED = ("/api/stream", "/export")


def speed_up_reads(application: Application) -> Application:
    threaded = cast(Application, WSGIMiddleware(cast(Any, WSGIHandler()), workers=THREADS))

    async def choose(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        is_plain = scope["method"] == "GET" and not scope["path"].endswith(STREAMED)
        await (threaded if is_plain else application)(scope, receive, send)

    return choose
