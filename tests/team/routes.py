"""Every route of the hub, with who may call it and a call that works."""

from enum import Enum
from typing import NamedTuple

from catchup.hub.overseer.tools import TOOLS


class Allowed(Enum):
    ANYONE = "anonymous outsider teammate owner"
    MEMBERS = "outsider teammate owner"
    READERS = "teammate owner"
    OWNER = "owner"
    # The outsider is the admin, to show that being one opens no session.
    ADMINS = "outsider"
    NOBODY = ""


class Call(NamedTuple):
    """`{session}` and the like are filled in, in `query`, `body` and `values`."""

    allowed: Allowed
    method: str = "get"
    query: str = ""
    body: dict | None = None
    # For the route's parameters, where the usual ones will not do.
    values: dict | None = None
    # The status for those allowed, where it is an error. The route has been reached all the same.
    status: int | None = None
    needs_token: bool = False


ANYONE, MEMBERS, READERS, OWNER, ADMINS, NOBODY = Allowed
SESSION = "sessions/<uuid:session_id>"
MESSAGE = f"{SESSION}/messages/<uuid:message_id>"
ABOUT = {"sessionId": "{session}"}
EVENT = {"relatedSessionId": "{session}", "eventType": "failed", "summary": "CI", "idempotencyKey": "ci"}
TOOL_CALLS = {
    "query_events": [(MEMBERS, {}), (READERS, ABOUT)],
    "query_inbox": [(MEMBERS, {"scope": "team"}), (READERS, ABOUT)],
    "get_session_state": [(READERS, ABOUT)],
    "get_session_recent_output": [(READERS, ABOUT)],
    "get_worker_health": [(READERS, ABOUT)],
    "explain_priority": [(READERS, ABOUT)],
    "list_active_workers": [(MEMBERS, {})],
    "search_peers": [(MEMBERS, {"query": "stripes"})],
}


def admin_routes(model):
    """The admin site is read-only, and shows an admin only what they may see anyway."""
    row = f"admin/{model}/<path:object_id>"
    values = {"object_id": "{event}" if model.endswith("event") else "{session}"}
    return {
        f"admin/{model}/": [Call(ADMINS)],
        f"admin/{model}/add/": [Call(NOBODY)],
        f"{row}/": [Call(ADMINS, values=values)],
        f"{row}/change/": [Call(NOBODY, values=values)],
        f"{row}/history/": [Call(NOBODY, values=values)],
        f"{row}/delete/": [Call(NOBODY, "post", values=values)],
    }


ROUTES = {
    # Signing in
    "sign-in": [Call(ANYONE)],
    "sign-in/<slug:token>": [Call(MEMBERS)],  # A spent link leads those who are signed in home.
    "sign-out": [Call(ANYONE, "post")],
    "invitations/<slug:uidb64>/<slug:token>": [Call(ANYONE)],
    "pair": [Call(MEMBERS)],
    "api/pairings": [Call(ANYONE, "post", body={"name": "laptop"})],
    "api/pairings/token": [Call(NOBODY, "post", body={"secret": "wrong"})],
    # People and machines
    "account": [Call(MEMBERS)],
    "account/password": [Call(MEMBERS, "post", status=400)],
    "account/tokens": [Call(MEMBERS, "post", status=400)],
    "people": [Call(ADMINS)],
    "people/<uuid:person_id>": [Call(ADMINS, "post", body={"action": "disable"})],
    "machines": [Call(MEMBERS)],
    "machines/<uuid:machine_id>/revoke": [Call(OWNER, "post")],
    "api/machines": [Call(MEMBERS)],
    "api/machines/<uuid:machine_id>": [Call(OWNER, "delete")],
    "api/uploads": [Call(MEMBERS, needs_token=True)],
    # Across sessions
    "": [Call(MEMBERS), Call(MEMBERS, query="scope=team&state=needs_you")],
    "catch-up": [Call(MEMBERS)],
    "catch-up/<uuid:session_id>": [Call(READERS)],
    "inbox": [Call(MEMBERS), Call(MEMBERS, query="scope=team")],
    "search": [Call(MEMBERS, query="q=stripes")],
    "search/options": [Call(MEMBERS, query="q=stripes")],
    "sharing": [Call(MEMBERS), Call(OWNER, "post", body={"project": "{project}", "shared": "true"})],
    "api/search": [Call(MEMBERS, query="q=stripes")],
    "api/sessions": [Call(MEMBERS), Call(MEMBERS, query="q=stripes")],
    "api/stream": [Call(MEMBERS)],
    "api/briefing/attention": [Call(MEMBERS)],
    "api/briefing/seen": [Call(MEMBERS, "post", body={"shown": [{**ABOUT, "through": 1}]})],
    "api/briefing/snoozes": [Call(READERS, "post", body=ABOUT)],
    "api/system-events": [
        Call(MEMBERS),
        Call(READERS, query="sessionId={session}"),
        Call(OWNER, "post", body=EVENT),
    ],
    "api/inbox-items": [Call(MEMBERS, query="scope=team")],
    "api/inbox-items/actions": [Call(MEMBERS, "post", body={"ids": ["{item}"], "action": "done"})],
    "api/inbox-items/<int:item_id>/actions": [Call(READERS, "post", body={"action": "done"})],
    "api/overseer/identity": [Call(MEMBERS)],
    "api/overseer/tools/<str:tool>": [
        Call(allowed, "post", body=body, values={"tool": name})
        for name in TOOLS
        for allowed, body in TOOL_CALLS[name]
    ],
    "api/overseer/convo-turns": [
        Call(READERS, "post", body={"question": "Q", "answer": "A", "relatedSessionId": "{session}"})
    ],
    "api/overseer/converse": [Call(MEMBERS, "post", body={"question": "Who waits?"}, status=409)],
    # One session
    "sessions/<str:reference>": [Call(READERS), Call(READERS, values={"reference": "{prefix}"})],
    **{f"{SESSION}/{part}": [Call(READERS)] for part in ("messages", "changes", "files", "summary", "log")},
    **{
        f"{SESSION}/{part}": [Call(READERS)]
        for part in ("outline", "outline/<int:number>", "previous", "next")
    },
    f"{SESSION}/find": [Call(READERS, query="find=stripes")],
    f"{SESSION}/sharing": [Call(OWNER), Call(OWNER, "post", body={"share": "session:true"})],
    f"{SESSION}/purge": [Call(OWNER, "post")],
    **{f"{MESSAGE}/{part}": [Call(READERS)] for part in ("body", "thinking", "source")},
    f"{MESSAGE}/images/<int:number>": [Call(READERS)],
    f"{MESSAGE}/exchange": [Call(READERS, values={"session_id": "{trace}", "message_id": "{traced}"})],
    f"api/{SESSION}": [Call(READERS), Call(OWNER, "delete")],
    **{f"api/{SESSION}/{part}": [Call(READERS)] for part in ("messages", "rail", "summary")},
    f"api/{SESSION}/export": [Call(READERS), Call(READERS, query="format=transcript")],
    f"api/{SESSION}/sharing": [Call(OWNER, "put", body={"shared": True})],
    f"api/{SESSION}/seen": [Call(READERS, "put", body={"messageId": "{message}"})],
    f"api/{SESSION}/pins": [Call(READERS), Call(READERS, "post", body={"messageId": "{message}"})],
    f"api/{SESSION}/pins/<uuid:message_id>": [Call(READERS, "delete")],
    f"api/{SESSION}/summary/rewrite": [Call(READERS, "post")],
    f"api/{SESSION}/summary/viewers/<str:viewer_id>": [Call(READERS, "put"), Call(READERS, "delete")],
    # Running the hub
    "healthz": [Call(ANYONE, status=503)],
    "metrics": [Call(NOBODY)],
    "api/schema": [Call(MEMBERS)],
    "api/docs": [Call(MEMBERS)],
    "settings/summaries": [Call(MEMBERS), Call(ADMINS, "post")],
    "settings/summaries/models": [Call(ADMINS, "post")],
    "settings/summaries/test": [Call(ADMINS, "post")],
    "settings/spend": [Call(MEMBERS)],
    "admin/": [Call(ADMINS)],
    "admin/login/": [Call(ANYONE)],
    "admin/logout/": [Call(ANYONE, "post")],
    "admin/password_change/": [Call(ADMINS)],
    "admin/password_change/done/": [Call(ADMINS)],
    "admin/jsi18n/": [Call(ADMINS)],
    "admin/autocomplete/": [Call(ADMINS, query="app_label=events_app&model_name=event&field_name=session")],
    "admin/r/<path:exception>": [Call(NOBODY)],
    "admin/r/<path:content_type_id>/<path:object_id>/": [Call(NOBODY, values={"object_id": "{session}"})],
    "admin/^(?P<app_label>sessions_app|events_app|summaries_app)/$": [Call(ADMINS)],
    "admin/(?P<url>.*)$": [Call(NOBODY)],
    **admin_routes("sessions_app/session"),
    **admin_routes("events_app/event"),
    **admin_routes("summaries_app/chunk"),
    **admin_routes("summaries_app/spend"),
}
