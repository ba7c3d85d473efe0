import secrets
from datetime import timedelta

from django.db import models, transaction
from django.utils import timezone

from sessions_app.models.people import Device, Person, hash_token

LIFETIME = timedelta(minutes=10)
# No vowels, so that a code spells nothing, and nothing that looks like a digit.
CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
CODE_LENGTH = 8


def new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))


class PairingQuerySet(models.QuerySet["Pairing"]):
    def current(self) -> "PairingQuerySet":
        return self.filter(created_at__gt=timezone.now() - LIFETIME)

    def awaiting(self, typed_code: str) -> "PairingQuerySet":
        code = "".join(letter for letter in typed_code.upper() if letter in CODE_LETTERS)
        return self.current().filter(code=code, approved_by=None)

    def begin(self, *, name: str, upload_only: bool, previous_token: str) -> tuple["Pairing", str]:
        """A new pairing, and the secret with which the machine will collect its token."""
        self.filter(created_at__lte=timezone.now() - LIFETIME).delete()
        secret = secrets.token_urlsafe(32)
        previous = Device.objects.active().filter(token_hash=hash_token(previous_token)).first()
        pairing = self.create(
            name=name, upload_only=upload_only, secret_hash=hash_token(secret), previous_device=previous
        )
        return pairing, secret

    @transaction.atomic
    def collect(self, secret: str) -> tuple[Person, str] | None:
        """The owner and the token, once only. None while nobody has approved."""
        pairing = self.current().select_for_update().get(secret_hash=hash_token(secret))
        owner = pairing.approved_by
        if owner is None:
            return None
        fields = {"name": pairing.name, "upload_only": pairing.upload_only}
        device, token = Device.objects.issue(owner=owner, name=pairing.name, upload_only=pairing.upload_only)
        # A machine that pairs again stays the same device, so that it need not upload everything again.
        previous = pairing.previous_device
        if previous and previous.owner_id == owner.id and not previous.revoked_at:
            device.delete()
            Device.objects.filter(id=previous.id).update(token_hash=device.token_hash, **fields)
        pairing.delete()
        return owner, token


class Pairing(models.Model):
    """A machine's request for a token, waiting for someone to approve its code."""

    code = models.CharField(max_length=CODE_LENGTH, unique=True, default=new_code)
    secret_hash = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=200)
    upload_only = models.BooleanField(default=False)
    previous_device = models.ForeignKey(Device, models.SET_NULL, null=True, related_name="+")
    approved_by = models.ForeignKey(Person, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    objects = PairingQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.code[:4]}-{self.code[4:]}"
