"""Lets a slow synchronous view notice that its caller has gone."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any

from asgiref.sync import sync_to_async
from django.db import connection
from django.http import HttpRequest
from django.http.response import HttpResponseBase


def with_presence(view: Callable[..., HttpResponseBase]) -> Callable[..., Any]:
    """Passes the view `still_there()`. Only an asynchronous view is cancelled on a disconnect."""

    @wraps(view)
    async def watching(request: HttpRequest) -> HttpResponseBase:
        gone = threading.Event()

        def still_there() -> bool:
            # It is asked while the view waits, when others can use the pooled connection.
            if not connection.in_atomic_block:
                connection.close()
            return not gone.is_set()

        try:
            return await sync_to_async(view)(request, still_there=still_there)
        finally:
            gone.set()

    return watching
