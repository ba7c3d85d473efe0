from django.conf import settings
from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_safe

from sessions_app.accounts import links


@login_not_required
@require_safe
def sign_in(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect(settings.LOGIN_REDIRECT_URL)
    return render(request, "accounts/sign_in.html")


@login_not_required
@require_GET  # a HEAD from a link checker must not use it up
@never_cache
def follow_link(request: HttpRequest, token: str) -> HttpResponse:
    if person := links.redeem(token):
        auth.login(request, person, backend="django.contrib.auth.backends.ModelBackend")
    elif not request.user.is_authenticated:
        return render(request, "accounts/sign_in.html", {"spent": True}, status=403)
    return redirect(settings.LOGIN_REDIRECT_URL)
