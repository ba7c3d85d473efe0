"""The inbox page."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from catchup.hub.home.filters import InboxFilters
from catchup.hub.home.paging import page_of
from catchup.hub.home.refreshing import render_live
from events_app.models import Item
from sessions_app.access import caller

ITEMS_PER_PAGE = 50


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    person = caller(request)
    filters = InboxFilters(request.GET, person)
    items = Item.objects.inbox_of(person, team=filters.chosen.get("scope") == "team")
    match tab := filters.chosen.get("tab"):
        case "snoozed":
            items = items.snoozed()
        case "closed":
            items = items.closed().order_by("-id")
        case _:
            items = items.active()
    shown = page_of(items.select_related("session__owner", "session__device"), filters.number, ITEMS_PER_PAGE)
    context = {"filters": filters, "tab": tab, "page": shown}
    return render_live(request, "inbox/inbox.html", "inbox/items.html", context)
