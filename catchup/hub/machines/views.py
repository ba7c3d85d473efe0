from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from sessions_app.access import caller
from sessions_app.accounts import devices


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    context = {"devices": devices.of(caller(request)).order_by("created_at"), "hub": settings.PUBLIC_URL}
    return render(request, "machines/machines.html", context)


@require_POST
def revoke(request: HttpRequest, machine_id: UUID) -> HttpResponse:
    device = devices.revoke(person=caller(request), device_id=machine_id)
    messages.success(request, f"The token of {device} is revoked. What it uploaded stays.")
    return redirect("machines")
