"""How many wrong passwords django-axes allows. It counts them by name and address."""

from typing import Any

from axes.helpers import get_client_username
from axes.models import AccessAttempt
from django.conf import settings
from django.db.models import Sum
from django.http import HttpRequest
from django.utils import timezone

from config import limits


def failure_limit(request: HttpRequest, credentials: dict[str, Any] | None) -> int:
    """A guesser can change address, so each name has a limit of its own too. Past it, none is allowed."""
    recent = AccessAttempt.objects.filter(
        username=get_client_username(request, credentials),
        attempt_time__gt=timezone.now() - settings.AXES_COOLOFF_TIME,
    )
    failures = recent.aggregate(total=Sum("failures_since_start", default=0))["total"]
    return 0 if failures >= limits.MAX_SIGN_IN_FAILURES_PER_NAME else limits.MAX_SIGN_IN_FAILURES
