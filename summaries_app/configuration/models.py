"""What admins choose on the settings page."""

import re
from contextlib import suppress

import httpx2
from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from sessions_app.models.fields import StructField

# A model or effort becomes an argument of a CLI, where a leading dash would make it an option.
NAME = RegexValidator(r"\A[^\s\0-][^\r\n\0]*\Z", "Enter one line that does not start with a dash.")
KEY = RegexValidator(r"\A[!-~]+\Z", "A key has only ASCII characters, and no spaces.")


def validate_url(text: str) -> None:
    """Django's own validator refuses a host with no dot, such as a Compose service."""
    with suppress(httpx2.InvalidURL, UnicodeError):
        url = httpx2.URL(text)
        is_plain = not (url.userinfo or re.search(r"[\s?#]", text))
        if url.scheme in ("http", "https") and url.host and (url.port or 0) in range(2**16) and is_plain:
            return
    raise ValidationError("Enter an http or https address, with no password or query in it.")


def between(least: float, most: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(least), MaxValueValidator(most)]


class SummarySettings(models.Model):
    """At most one row. A budget of NULL is no limit."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    backend = models.CharField(max_length=20, blank=True)
    chunk_chars = models.PositiveIntegerField(
        "chunk size", default=24_000, validators=between(500, 1_000_000)
    )
    concurrency = models.PositiveSmallIntegerField(default=4, validators=between(1, 32))
    timeout = models.FloatField(default=120, validators=between(0.1, 3600))
    hub_usd = models.FloatField(
        "dollars for the hub", null=True, blank=True, default=20, validators=between(0, 10**6)
    )
    person_usd = models.FloatField(
        "dollars a person", null=True, blank=True, default=5, validators=between(0, 10**6)
    )
    hub_tokens = models.PositiveBigIntegerField(
        "tokens for the hub", null=True, blank=True, default=20_000_000
    )
    person_tokens = models.PositiveBigIntegerField(
        "tokens a person", null=True, blank=True, default=5_000_000
    )

    class Meta:
        verbose_name_plural = "summary settings"
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_row_of_summary_settings")]

    def __str__(self) -> str:
        return self.backend or "default"


class BackendSettings(models.Model):
    """A row for each back end, so that one's key or model never reaches another."""

    backend = models.CharField(max_length=20, primary_key=True)
    model = models.CharField(max_length=200, blank=True, validators=[NAME])
    efforts = models.JSONField(default=dict)  # by model
    url = models.CharField("URL", max_length=500, blank=True, validators=[validate_url])
    sealed_key = models.TextField(blank=True)
    command = models.CharField(max_length=4000, blank=True)
    allowed_models = ArrayField(models.TextField(), default=list)
    allowed_efforts = ArrayField(models.TextField(), default=list)
    # What discovery last found, and at which URL.
    listed = StructField("summaries_app.backends.base.Offers", default=list)
    listed_url = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "back end settings"

    def __str__(self) -> str:
        return self.backend
