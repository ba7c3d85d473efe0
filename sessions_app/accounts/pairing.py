"""`catchup login`: the machine shows a code, a signed-in person approves it, the machine collects a token."""

from django import forms
from django.core.cache import cache
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_http_methods
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from config import limits
from sessions_app.access import caller
from sessions_app.api.inputs import Input
from sessions_app.models.pairing import LIFETIME, Pairing


class PairingRequest(Input):
    name = serializers.CharField(max_length=200)
    uploadOnly = serializers.BooleanField(default=False)
    previousToken = serializers.CharField(max_length=200, allow_blank=True, default="")


class PairingSecret(Input):
    secret = serializers.CharField(max_length=200)


class PairingOffer(Struct, rename="camel"):
    code: str
    secret: str
    expires_in: int


class PairingResult(Struct):
    """Both are null until the code is approved."""

    token: str | None = None
    owner: str | None = None


class PairingsView(APIView):
    authentication_classes = permission_classes = ()

    @extend_schema(operation_id="beginPairing", request=PairingRequest, responses={201: PairingOffer})
    def post(self, request: Request) -> Response:
        given = PairingRequest.read(request.data)
        pairing, secret = Pairing.objects.begin(
            name=given["name"], upload_only=given["uploadOnly"], previous_token=given["previousToken"]
        )
        return Response(PairingOffer(str(pairing), secret, LIFETIME.seconds), status=201)


class PairingTokenView(APIView):
    authentication_classes = permission_classes = ()

    @extend_schema(operation_id="collectPairingToken", request=PairingSecret, responses=PairingResult)
    def post(self, request: Request) -> Response:
        try:
            granted = Pairing.objects.collect(PairingSecret.read(request.data)["secret"])
        except Pairing.DoesNotExist:
            raise Http404("This pairing was refused, has expired or is finished.") from None
        return Response(PairingResult(granted[1], granted[0].username) if granted else PairingResult())


class DeviceForm(forms.Form):
    name = forms.CharField(max_length=200)
    upload_only = forms.BooleanField(required=False)


@require_http_methods(["GET", "HEAD", "POST"])
def pair(request: HttpRequest) -> HttpResponse:
    def page(status: int = 200, **context: object) -> HttpResponse:
        return render(request, "accounts/pair.html", {"code": code, **context}, status=status)

    code = request.POST.get("code") or request.GET.get("code", "")
    if not code:
        return page()
    misses = f"pairing-misses:{caller(request).id}"
    if cache.get(misses, 0) >= limits.MAX_SIGN_IN_FAILURES:
        return page(429, error="Too many wrong codes (MAX_SIGN_IN_FAILURES). Try again in ten minutes.")
    awaiting = Pairing.objects.awaiting(code)
    pairing = awaiting.first()
    if pairing is None:
        cache.add(misses, 0, LIFETIME.seconds)
        cache.incr(misses)
        return page(404, error="No machine is waiting with this code. A code lasts ten minutes.")
    if request.method != "POST":
        return page(pairing=pairing)
    if "refuse" in request.POST:
        awaiting.delete()
        return page(refused=pairing.name)
    form = DeviceForm(request.POST)
    if not form.is_valid():
        return page(400, pairing=pairing, error="Give the machine a name of up to 200 characters.")
    name, upload_only = form.cleaned_data["name"], pairing.upload_only or form.cleaned_data["upload_only"]
    awaiting.update(approved_by=caller(request), name=name, upload_only=upload_only)
    return page(approved=name)


urlpatterns = [
    path("pair", pair, name="pair"),
    path("api/pairings", PairingsView.as_view()),
    path("api/pairings/token", PairingTokenView.as_view()),
]
