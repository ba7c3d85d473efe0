"""The admins' page: who is on the hub. It shows nothing of anyone's sessions."""

from collections.abc import Callable
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied, ValidationError
from django.db.models import Count, Q
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from sessions_app.accounts import invitations, people
from sessions_app.models import Person

CHANGES: dict[str, tuple[Callable[[Person, bool], None], bool, str]] = {
    "promote": (people.set_admin, True, "an admin"),
    "demote": (people.set_admin, False, "a member"),
    "disable": (people.set_active, False, "disabled"),
    "enable": (people.set_active, True, "enabled"),
}


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def page(request: HttpRequest) -> HttpResponse:
    _require_admin(request)
    if request.method != "POST":
        return _render(request)
    name = request.POST.get("name", "").strip()
    try:
        return _invite(request, people.add(name, admin="admin" in request.POST))
    except ValidationError as error:
        return _render(request, 400, errors=error.messages, name=name)


@require_POST
@never_cache
def change(request: HttpRequest, person_id: UUID) -> HttpResponse:
    _require_admin(request)
    person, action = get_object_or_404(Person, id=person_id), request.POST.get("action", "")
    if action not in (*CHANGES, "invite"):
        raise BadRequest("No such action.")
    try:
        if action == "invite":
            return _invite(request, person)
        apply, value, outcome = CHANGES[action]
        apply(person, value)
    except ValidationError as error:
        return _render(request, 400, errors=error.messages)
    messages.success(request, f"{person.username} is now {outcome}.")
    return redirect("/" if person == request.user else "people")


def _require_admin(request: HttpRequest) -> None:
    if not request.user.is_staff:
        raise PermissionDenied("Only an admin can manage people.")


def _invite(request: HttpRequest, person: Person) -> HttpResponse:
    return _render(request, 201, invited=person, link=settings.PUBLIC_URL + invitations.issue(person))


def _render(request: HttpRequest, status: int = 200, **context: object) -> HttpResponse:
    machines = Count("devices", filter=Q(devices__revoked_at=None))
    everyone = Person.objects.annotate(machines=machines).order_by("-is_active", Lower("username"))
    context |= {"everyone": everyone, "invitable": set(invitations.invitable())}
    return render(request, "people/people.html", context, status=status)
