from collections.abc import Callable
from datetime import timedelta
from functools import wraps

from asgiref.sync import async_to_sync
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from msgspec.structs import replace

from sessions_app.access import caller
from summaries_app import backends
from summaries_app.backends.base import ModelError, UnusableSetting
from summaries_app.configuration import resolver
from summaries_app.configuration.destinations import destinations, in_full, try_out
from summaries_app.configuration.forms import BACKEND_CHOICES, SettingsForm
from summaries_app.configuration.setup import Setup, load, remember, save
from summaries_app.models.spend import Spend, today

SPEND_DAYS = 30

View = Callable[[HttpRequest], HttpResponse]


def settings_view(view: View) -> View:
    """Only admins post, and a variable that cannot be read is shown instead of the page."""

    @wraps(view)
    @sensitive_post_parameters("key")
    def guarded(request: HttpRequest) -> HttpResponse:
        if request.method == "POST" and not caller(request).is_staff:
            raise PermissionDenied("Only an admin can change the summary settings.")
        try:
            return view(request)
        except UnusableSetting as error:
            return render(request, "configuration/unusable.html", {"problem": error})

    return guarded


@require_http_methods(["GET", "POST"])
@settings_view
def summary_settings(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        form = _submitted(request)
        if form.is_valid():
            save(form.draft())
            messages.success(request, "The summary settings are saved.")
            return redirect("summary-settings")
    else:
        form = SettingsForm(_setup(request.GET))
    context = {"form": form, "destinations": destinations(load(), caller(request))}
    return render(request, "configuration/summaries.html", context)


@require_POST
@settings_view
def models(request: HttpRequest) -> HttpResponse:
    """The model's controls for the form as it stands, after asking for the list if `discover` is sent."""
    draft, problem = _submitted(request).draft(), ""
    if draft.backend not in backends.BACKENDS:
        return HttpResponse()
    if "new_model" in request.POST and "effort" not in draft.fixed:
        draft = replace(draft, effort=draft.efforts.get(draft.model, ""))
    if "discover" in request.POST:
        try:
            offers = async_to_sync(backends.discover)(draft.as_choice())
        except (ModelError, UnusableSetting) as error:
            problem = in_full(error, draft.as_choice())
        else:
            remember(draft, offers)
            draft = replace(draft, listings={draft.url: offers})
    return render(request, "configuration/models.html", {"form": SettingsForm(draft), "problem": problem})


@require_POST
@settings_view
def test(request: HttpRequest) -> HttpResponse:
    """Tries the form as it stands, saved or not."""
    form, person = _submitted(request), caller(request)
    found = destinations(form.draft(), person) if form.is_valid() else []
    trials = [try_out(each.choice, person) for each in found if each.choice]
    return render(request, "configuration/test.html", {"form": form, "destinations": found, "trials": trials})


@require_GET
@settings_view
def spend(request: HttpRequest) -> HttpResponse:
    person, budgets = caller(request), resolver.budgets()
    recent = Spend.objects.settled().filter(day__gt=today() - timedelta(days=SPEND_DAYS))
    shown = recent if person.is_staff else recent.filter(person=person)
    meters = [
        ("You", recent.today().filter(person=person).total(), budgets.person_usd, budgets.person_tokens)
    ]
    if person.is_staff:
        meters.append(("The whole hub", recent.today().total(), budgets.hub_usd, budgets.hub_tokens))
    rows = sorted(shown.by("day", "person__username", "model"), key=lambda row: row[0], reverse=True)
    context = {"days": SPEND_DAYS, "meters": meters, "rows": rows, "total": shown.total()}
    return render(request, "configuration/spend.html", context)


def _setup(data: QueryDict) -> Setup:
    backend = data.get("backend")
    return load(backend if backend in dict(BACKEND_CHOICES) else None)


def _submitted(request: HttpRequest) -> SettingsForm:
    return SettingsForm(_setup(request.POST), request.POST)
