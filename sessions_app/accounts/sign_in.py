"""Signing in, by password or by link, and signing out."""

import time
from typing import Any

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.encoding import iri_to_uri
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from sessions_app import live
from sessions_app.accounts import links
from sessions_app.models import Person

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"
# Where the person was going, kept while they fetch a link.
NEXT_COOKIE = "catchup_next"
LINK_FOLLOWED_AT = "link_followed_at"
FRESH_SECONDS = 900


class SignInForm(AuthenticationForm):
    def clean_username(self) -> str:
        """Names differ by more than case, and every spelling of one shares its count of failures."""
        typed = self.cleaned_data["username"]
        known = Person.objects.filter(username__iexact=typed).values_list("username", flat=True)
        return known.first() or typed.lower()


class SignIn(LoginView):
    form_class = SignInForm
    template_name = "accounts/sign_in.html"
    redirect_authenticated_user = True

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        response = super().get(request, *args, **kwargs)
        destination = _destination(request.GET.get("next"))
        response.set_cookie(NEXT_COOKIE, destination, max_age=FRESH_SECONDS, httponly=True, samesite="Lax")
        return response


@login_not_required
@require_GET  # a HEAD from a link checker must not use it up
@never_cache
def follow_link(request: HttpRequest, token: str) -> HttpResponse:
    if person := links.redeem(token):
        auth.login(request, person, backend=PASSWORD_BACKEND)
        request.session[LINK_FOLLOWED_AT] = time.time()
    elif not request.user.is_authenticated:
        return render(request, SignIn.template_name, {"spent": True}, status=403)
    response = HttpResponseRedirect(_destination(request.COOKIES.get(NEXT_COOKIE)))
    response.delete_cookie(NEXT_COOKIE)
    return response


@login_not_required
@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    person = request.user
    auth.logout(request)
    if isinstance(person, Person):
        live.tell(person, live.Topic.ACCESS)
    return HttpResponseRedirect(settings.LOGIN_URL)


def just_followed_link(request: HttpRequest) -> bool:
    """This is how someone who forgot their password proves who they are."""
    return time.time() - request.session.get(LINK_FOLLOWED_AT, 0) < FRESH_SECONDS


def _destination(url: str | None) -> str:
    if url and len(url) < 2000 and url_has_allowed_host_and_scheme(url, allowed_hosts=None):
        return iri_to_uri(url)
    return settings.LOGIN_REDIRECT_URL
