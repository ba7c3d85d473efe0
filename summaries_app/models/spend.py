from datetime import date
from typing import Any

from django.db import models
from django.db.models import Count, F, Q, Sum
from django.utils import timezone
from msgspec import Struct

from sessions_app.models import Person, Session


def today() -> date:
    """Budgets run by the UTC day."""
    return timezone.now().date()


class Spent(Struct, rename="camel"):
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None  # of the calls whose price is known; None if there is none
    unpriced_tokens: int


# In the order of Spent's fields.
_SUMS = {
    "calls": Count("*"),
    "input": Sum("input_tokens", default=0),
    "output": Sum("output_tokens", default=0),
    "usd": Sum("cost_usd"),
    "unpriced": Sum(F("input_tokens") + F("output_tokens"), filter=Q(cost_usd=None), default=0),
}


class SpendQuerySet(models.QuerySet["Spend"]):
    def today(self) -> "SpendQuerySet":
        return self.filter(day=today())

    def settled(self) -> "SpendQuerySet":
        """Leaves out what running calls have reserved. A call whose worker died stays at its reservation."""
        return self.exclude(reserved_until__gt=timezone.now())

    def total(self) -> Spent:
        return Spent(*self.aggregate(**_SUMS).values())

    def by(self, *fields: str) -> list[tuple[Any, ...]]:
        """Rows of these fields' values and then a Spent, as from `by("day", "person__username")`."""
        rows = self.values_list(*fields).annotate(**_SUMS).order_by(*fields)
        return [(*row[: len(fields)], Spent(*row[len(fields) :])) for row in rows]


class Spend(models.Model):
    """One call to the model. It holds no text, so it outlasts a purge."""

    class Purpose(models.TextChoices):
        SUMMARY = "summary"
        OVERSEER = "overseer"
        TEST = "test"

    person = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    session = models.ForeignKey(Session, models.SET_NULL, null=True, blank=True, related_name="+")
    thread_id = models.UUIDField(null=True, blank=True, db_index=True)
    purpose = models.CharField(max_length=10, choices=Purpose)
    day = models.DateField(default=today)
    backend = models.CharField(max_length=20)
    model = models.TextField(blank=True)
    input_tokens = models.BigIntegerField()
    output_tokens = models.BigIntegerField()
    cost_usd = models.FloatField(null=True, blank=True)
    # While the call runs, the figures are the most that it is expected to use.
    reserved_until = models.DateTimeField(null=True, blank=True)

    objects = SpendQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "spend"
        indexes = [models.Index(fields=["day", "person"], name="spend_day")]

    def __str__(self) -> str:
        return f"{self.purpose} on {self.day}"
