"""Links that sign a person in, once."""

import secrets
from datetime import timedelta

from django.utils import timezone

from sessions_app.models import Person, SignInLink
from sessions_app.models.people import hash_token

LIFETIME = timedelta(hours=24)


def issue(person: Person) -> str:
    """The link's path, which cannot be shown again."""
    now = timezone.now()
    SignInLink.objects.filter(expires_at__lte=now).delete()
    token = secrets.token_hex(24)
    SignInLink.objects.create(token_hash=hash_token(token), person=person, expires_at=now + LIFETIME)
    # Not reversed: that would load every view into a command that only prints a link.
    return f"/sign-in/{token}"


def redeem(token: str) -> Person | None:
    links = SignInLink.objects.filter(token_hash=hash_token(token), expires_at__gt=timezone.now())
    link = links.select_related("person").filter(person__is_active=True).first()
    # Of two requests that race, only one deletes the row.
    return link.person if link and links.delete()[0] else None
