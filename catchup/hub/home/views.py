from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from catchup.hub.home import clashes
from catchup.hub.home.briefing import Briefing, Group
from catchup.hub.home.filters import HomeFilters
from catchup.hub.home.paging import page_of
from catchup.hub.home.refreshing import render_live
from sessions_app.access import caller, get_session

ROWS_AT_A_GLANCE = 25
ROWS_OF_ONE_GROUP = 100
MAX_QUEUE = 100


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    person = caller(request)
    filters = HomeFilters(request.GET, person)
    briefing = filters.briefing()
    only = filters.chosen.get("group")
    number, size = (filters.number, ROWS_OF_ONE_GROUP) if only else (1, ROWS_AT_A_GLANCE)
    pages = {
        group: page_of(briefing.rows(briefing.group(group)), number, size)
        for group in ([only] if only else Group)
    }
    shown = [session for page in pages.values() for session in page.rows]
    context = {
        "filters": filters,
        "groups": pages.items(),
        "latest": max(
            (session.last_activity_at for session in shown if session.last_activity_at), default=None
        ),
        "clashes": clashes.find(person, shown),
        "devices": person.devices.active().exclude(last_contact_at=None).order_by("created_at"),
    }
    return render_live(request, "home/home.html", "home/groups.html", context)


@require_safe
def catch_up(request: HttpRequest) -> HttpResponse:
    queue = HomeFilters(request.GET, caller(request)).briefing().to_catch_up(MAX_QUEUE)
    return render(request, "home/catch_up.html", {"queue": queue, "has_more": len(queue) == MAX_QUEUE})


@require_safe
def catch_up_card(request: HttpRequest, session_id: UUID) -> HttpResponse:
    person = caller(request)
    briefing = Briefing(person)
    session = get_session(person, session_id, briefing.rows(briefing.sessions))
    return render(request, "home/card.html", {"session": session})
