"""What every response keeps to: the content security policy, and the API's one shape for errors."""

from collections.abc import Callable

import msgspec
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse

from sessions_app.api.errors import Cause, Error

POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
# Swagger UI styles itself inline. That page shows no one's text.
POLICIES = {"/api/docs": f"{POLICY}; style-src 'self' 'unsafe-inline'"}

CAUSES = {
    400: Cause("bad_request", "The request is malformed, or over the limit MAX_REQUEST_BYTES."),
    403: Cause("permission_denied", "The request is not allowed."),
    404: Cause(
        "not_found", "The API has no such route. Its paths have no trailing slash, and its ids are UUIDs."
    ),
    500: Cause("server_error", "The hub failed to answer. Its log has the cause."),
}
UNKNOWN_HOST = Cause(
    "unknown_host",
    "The hub does not go by this name. Start it with --url, or add the name to CATCHUP_ALLOWED_HOSTS.",
)

Handler = Callable[[HttpRequest], HttpResponse]


def finish(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        is_api = request.path.startswith("/api/")
        try:
            request.get_host()
        except DisallowedHost:
            response = (
                _error(UNKNOWN_HOST, 400) if is_api else HttpResponse(UNKNOWN_HOST.message, "text/plain", 400)
            )
        else:
            response = get_response(request)
        if (
            is_api
            and response.status_code in CAUSES
            and response.get("Content-Type", "").startswith("text/html")
        ):
            response = _error(CAUSES[response.status_code], response.status_code)
        response.setdefault("Content-Security-Policy", POLICIES.get(request.path, POLICY))
        response.setdefault("Cache-Control", "private, no-cache")
        return response

    return middleware


def _error(cause: Cause, status: int) -> HttpResponse:
    body = msgspec.json.encode(Error(cause))
    return HttpResponse(body, "application/json", status, headers={"X-Content-Type-Options": "nosniff"})
