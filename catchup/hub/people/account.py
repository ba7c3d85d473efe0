"""A person's own page: their password, and tokens for machines that cannot pair."""

from django import forms
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from sessions_app import live
from sessions_app.access import caller
from sessions_app.accounts import sign_in
from sessions_app.accounts.pairing import DeviceForm
from sessions_app.models import Device


class ThrottledChangeForm(PasswordChangeForm):
    """Guesses at the current password count as failed sign-ins."""

    def __init__(self, request: HttpRequest, data: QueryDict | None) -> None:
        super().__init__(caller(request), data)
        self.request = request

    def clean_old_password(self) -> str:
        password = self.cleaned_data["old_password"]
        if not auth.authenticate(self.request, username=self.user.get_username(), password=password):
            raise ValidationError("That is not your current password.")
        return password


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    return _render(request)


@require_POST
@sensitive_post_parameters()
def change_password(request: HttpRequest) -> HttpResponse:
    form = _password_form(request, request.POST)
    if not form.is_valid():
        return _render(request, 400, password_form=form)
    auth.update_session_auth_hash(request, form.save())
    request.session.pop(sign_in.LINK_FOLLOWED_AT, None)
    live.tell(caller(request), live.Topic.ACCESS)
    messages.success(request, "Your password is saved, and your other browsers are signed out.")
    return redirect("account")


@require_POST
@never_cache
def create_token(request: HttpRequest) -> HttpResponse:
    form = DeviceForm(request.POST)
    if not form.is_valid():
        return _render(request, 400, token_form=form)
    device, token = Device.objects.issue(owner=caller(request), **form.cleaned_data)
    live.tell(device.owner, live.Topic.MACHINES)
    return _render(request, 201, device=device, token=token)


def _password_form(request: HttpRequest, data: QueryDict | None = None) -> SetPasswordForm:
    if caller(request).has_usable_password() and not sign_in.just_followed_link(request):
        return ThrottledChangeForm(request, data)
    return SetPasswordForm(caller(request), data)


def _render(request: HttpRequest, status: int = 200, **context: object) -> HttpResponse:
    blank: dict[str, forms.Form] = {"password_form": _password_form(request), "token_form": DeviceForm()}
    return render(
        request, "people/account.html", {**blank, "hub": settings.PUBLIC_URL, **context}, status=status
    )
