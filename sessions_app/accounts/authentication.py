from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from sessions_app.models import Device, Person
from sessions_app.models.people import hash_token


class DeviceAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Person, Device]:
        try:
            device = Device.objects.active().select_related("owner").get(token_hash=hash_token(key))
        except Device.DoesNotExist:
            raise exceptions.AuthenticationFailed("This token is unknown or was revoked.") from None
        return device.owner, device


class DeviceScheme(OpenApiAuthenticationExtension):
    target_class = DeviceAuthentication
    name = "deviceToken"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class MayRead(permissions.IsAuthenticated):
    """The default. A route that an upload-only token may use says `IsAuthenticated` instead."""

    message = "This token is limited to uploading."

    def has_permission(self, request: Request, view: Any) -> bool:
        upload_only = isinstance(request.auth, Device) and request.auth.upload_only
        return super().has_permission(request, view) and not upload_only
