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
        cause: Cause | None
        try:
            request.get_host()
        except DisallowedHost:
            response, cause = HttpResponse(UNKNOWN_HOST.message, "text/plain", 400), UNKNOWN_HOST
        else:
            response = get_response(request)
            # Django answers with a page for whatever goes wrong outside a REST view.
            is_page = response.get("Content-Type", "").startswith("text/html")
            cause = CAUSES.get(response.status_code) if is_page else None
        if cause and request.path.startswith("/api/"):
            response.content = msgspec.json.encode(Error(cause))
            response["Content-Type"], response["Content-Length"] = "application/json", len(response.content)
        response.setdefault("Content-Security-Policy", POLICIES.get(request.path, POLICY))
        response.setdefault("Cache-Control", "private, no-cache")
        return response

    return middleware
