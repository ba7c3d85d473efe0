from uuid import UUID

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from rest_framework.exceptions import ValidationError

from catchup.hub.log.rows import Row
from events_app.api.events import EventQuery
from events_app.models import Event, Tab
from sessions_app import access


@require_safe
def rows(request: HttpRequest, session_id: UUID) -> HttpResponse:
    """A page of one tab. It takes the parameters of the events route."""
    person = access.caller(request)
    session = access.get_session(person, session_id)
    try:
        query = EventQuery.read(request.GET)
    except ValidationError as error:
        raise BadRequest(error.detail) from None
    tab = query.get("tab", Tab.ALL)
    events = Event.objects.of_session(session, person).matching(tab=tab, q=query["q"])
    page = events.page(query["limit"], before=query.get("beforeId"))
    context = {"rows": map(Row.of, page.events), "has_more": page.has_more, "tab": tab, "q": query["q"]}
    return render(request, "log/rows.html", context)
