import hashlib
import secrets
import uuid
from datetime import timedelta

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone

from sessions_app.models.fields import StructField
from sessions_app.protocol import Report

TOKEN_PREFIX = "catchup_"
# A watching collector reports every minute.
QUIET_AFTER = timedelta(minutes=5)


class Person(AbstractUser):
    """Admins are Django's staff."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)

    class Meta:
        verbose_name_plural = "people"


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class DeviceQuerySet(models.QuerySet["Device"]):
    def active(self) -> "DeviceQuerySet":
        return self.filter(revoked_at=None, owner__is_active=True)

    def issue(self, *, owner: Person, name: str, upload_only: bool = False) -> tuple["Device", str]:
        """A new device and its token, which cannot be shown again."""
        token = TOKEN_PREFIX + secrets.token_urlsafe(32)
        device = self.create(owner=owner, name=name, upload_only=upload_only, token_hash=hash_token(token))
        return device, token


class Device(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(Person, models.PROTECT, related_name="devices")
    name = models.CharField(max_length=200, blank=True)
    token_hash = models.CharField(max_length=64, unique=True)
    upload_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True, blank=True)
    last_contact_at = models.DateTimeField(null=True, blank=True)
    report = StructField("sessions_app.protocol.Report", default=Report)

    objects = DeviceQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name or self.report.hostname or "unnamed machine"

    @property
    def is_quiet(self) -> bool:
        return self.last_contact_at is None or timezone.now() - self.last_contact_at > QUIET_AFTER
