from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from catchup.hub.home.filters import SessionFilters
from catchup.hub.home.paging import Page
from catchup.hub.home.refreshing import render_live
from catchup.hub.search.query import search
from config import limits
from sessions_app.access import caller
from sessions_app.models import Session
from sessions_app.transcript.passages import Sort

HITS_PER_PAGE = 25
OPTIONS = 6


class SearchFilters(SessionFilters):
    q = forms.CharField(required=False, max_length=limits.MAX_QUERY_CHARS)
    kind = forms.ChoiceField(required=False, choices=[(sort.value, sort.capitalize()) for sort in Sort])
    page = forms.IntegerField(
        required=False, min_value=1, max_value=limits.MAX_SEARCH_OFFSET // HITS_PER_PAGE
    )


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    filters = SearchFilters(request.GET, caller(request))
    asked = {name: filters.chosen.get(name, "") for name in ("q", "project", "agent", "kind")}
    offset = (filters.number - 1) * HITS_PER_PAGE
    hits, has_more = search(caller(request), **asked, limit=HITS_PER_PAGE, offset=offset)
    context = {"filters": filters, "page": Page(hits, filters.number, has_more)}
    return render_live(request, "search/search.html", "search/hits.html", context)


@require_safe
def options(request: HttpRequest) -> HttpResponse:
    """What the palette offers."""
    person = caller(request)
    q = SearchFilters(request.GET, person).chosen.get("q", "")
    sessions = Session.objects.visible_to(person).listed().named(q)[:OPTIONS]
    context = {"q": q, "sessions": sessions, "hits": search(person, q=q, limit=OPTIONS).hits}
    return render(request, "search/options.html", context)
