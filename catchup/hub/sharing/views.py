from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Exists, Max, OuterRef, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from catchup.hub.purge import purge
from sessions_app import sharing
from sessions_app.access import caller, get_own_session
from sessions_app.models import Person

ROWS = 200


@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest) -> HttpResponse:
    """What the team can see of this person's work."""
    person = caller(request)
    if request.method == "POST":
        key, shared = request.POST.get("project", ""), request.POST.get("shared") == "true"
        if not any(project["project_key"] == key for project in _projects(person)):
            raise Http404("You have no sessions in this project.")
        sharing.share_project(person, key, shared)
        return redirect("sharing")
    by_project = person.shared_projects.values("project_key")
    context = {
        "projects": _projects(person),
        "sessions": person.sessions.filter(shared=True).exclude(project_key__in=by_project).listed()[:ROWS],
        "purged": person.sessions.exclude(purged_at=None).order_by("-purged_at")[:ROWS],
    }
    return render(request, "sharing/sharing.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def menu(request: HttpRequest, session_id: UUID) -> HttpResponse:
    session = get_own_session(caller(request), session_id)
    if request.method == "POST":
        scope, _, shared = request.POST.get("share", "").partition(":")
        sharing.share(session, shared == "true", whole_project=scope == "project")
        if "HX-Request" not in request.headers:
            return redirect("sharing")
        session.refresh_from_db()
    context = {"session": session, "project_is_shared": sharing.project_is_shared(session)}
    return render(request, "sharing/choices.html", context)


@require_POST
def purge_session(request: HttpRequest, session_id: UUID) -> HttpResponse:
    purge(person=caller(request), session=get_own_session(caller(request), session_id))
    messages.success(request, "The session is purged, and will not be uploaded again.")
    return redirect("home")


def _projects(person: Person) -> list[dict[str, object]]:
    rows = (
        person.sessions.exclude(project_key="")
        .values("project_key")
        .annotate(name=Max("project"), latest=Max("last_activity_at"), total=Count("id"))
        .annotate(
            visible=Count("id", filter=Q(shared=True)),
            is_shared=Exists(person.shared_projects.filter(project_key=OuterRef("project_key"))),
        )
    )
    return [dict(row) for row in rows.order_by("-latest")]
