"""The summary as pieces of a page. They only read: a fold's lease is held through the REST API."""

from contextlib import suppress
from uuid import UUID

from django import forms
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from sessions_app import access
from sessions_app.models import Session
from summaries_app import summary
from summaries_app.configuration import resolver


class Query(forms.Form):
    thread = forms.UUIDField(required=False)
    only = forms.ChoiceField(required=False, choices=[(name, name) for name in ("hint", "since")])
    # The cursor as it stood on opening, so that reading on does not empty the list under the reader.
    since = forms.IntegerField(required=False, min_value=0)


@require_safe
def fragment(request: HttpRequest, session_id: UUID) -> HttpResponse:
    person = access.caller(request)
    session = access.get_session(person, session_id, Session.objects.select_related("owner"))
    form = Query(request.GET)
    if not form.is_valid():
        raise BadRequest(form.errors.as_text())
    query = form.cleaned_data
    thread = access.get_thread(session, query["thread"])
    if query["only"] == "hint":
        return HttpResponse(summary.hint(person, thread), content_type="text/plain; charset=utf-8")

    shown = summary.read(person, thread, since=query["since"])
    context = {
        "session": session,
        "summary": shown,
        "ledger": shown.ledger,
        "facts": shown.facts,
        "page": session.get_absolute_url(),
        "brief": query["only"] == "since",
        "overrides": _overrides(),
    }
    return render(request, "summary/body.html", context)


def _overrides() -> list[tuple[str, str]]:
    with suppress(resolver.UnusableSetting):
        allowed = resolver.overrides()
        return [(model, effort) for model, efforts in allowed.items() for effort in efforts or [""]]
    return []
