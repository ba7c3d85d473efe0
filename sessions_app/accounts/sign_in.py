from django.conf import settings
from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.encoding import iri_to_uri
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_safe

from sessions_app.accounts import links

# Where the person was going, kept while they fetch a link.
NEXT_COOKIE = "catchup_next"


@login_not_required
@require_safe
def sign_in(request: HttpRequest) -> HttpResponse:
    destination = _destination(request.GET.get("next"))
    if request.user.is_authenticated:
        return HttpResponseRedirect(destination)
    response = render(request, "accounts/sign_in.html")
    response.set_cookie(NEXT_COOKIE, destination, max_age=900, httponly=True, samesite="Lax")
    return response


@login_not_required
@require_GET  # a HEAD from a link checker must not use it up
@never_cache
def follow_link(request: HttpRequest, token: str) -> HttpResponse:
    if person := links.redeem(token):
        auth.login(request, person, backend="django.contrib.auth.backends.ModelBackend")
    elif not request.user.is_authenticated:
        return render(request, "accounts/sign_in.html", {"spent": True}, status=403)
    response = HttpResponseRedirect(_destination(request.COOKIES.get(NEXT_COOKIE)))
    response.delete_cookie(NEXT_COOKIE)
    return response


def _destination(url: str | None) -> str:
    if url and len(url) < 2000 and url_has_allowed_host_and_scheme(url, allowed_hosts=None):
        return iri_to_uri(url)
    return settings.LOGIN_REDIRECT_URL
