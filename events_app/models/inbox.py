from datetime import datetime

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Case, F, FilteredRelation, Q, Value, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from events_app.values import NEEDS, Provenance, Record
from sessions_app.models import Person, Session
from sessions_app.models.fields import StructField
from sessions_app.models.sessions import visible_to

EVIDENCE = {
    Provenance.NOTIFY: "from the agent's status line",
    Provenance.TRANSCRIPT: "read from the transcript",
    Provenance.API: "reported by a hook or another client",
}


class Status(models.TextChoices):
    """Where an item stands for one person."""

    NEW = "new"
    OPENED = "opened"
    SNOOZED = "snoozed"
    DONE = "done"
    DISMISSED = "dismissed"
    RESOLVED = "resolved"  # by itself


ACTIVE = (Status.NEW, Status.OPENED)
CLOSED = (Status.DONE, Status.DISMISSED)


class ItemQuerySet(models.QuerySet["Item"]):
    def visible_to(self, person: Person) -> "ItemQuerySet":
        """With that person's `status` and `snoozed_until`, most urgent first and then oldest first."""
        status = Case(
            When(mark__status__in=CLOSED, then=F("mark__status")),
            When(resolved_at__isnull=False, then=Value(Status.RESOLVED)),
            When(mark__snoozed_until__lte=timezone.now(), then=Value(Status.NEW)),
            default=Coalesce("mark__status", Value(Status.NEW)),
            output_field=models.TextField(),
        )
        return (
            self.filter(visible_to(person, "session__"))  # type: ignore[no-redef]
            .alias(mark=FilteredRelation("marks", condition=Q(marks__person=person)))
            .annotate(status=status, snoozed_until=F("mark__snoozed_until"))
            .select_related("session")
            .order_by("priority", "opened_at", "id")
        )

    def inbox_of(self, person: Person, *, team: bool = False) -> "ItemQuerySet":
        items = self.visible_to(person)
        return items if team else items.filter(session__owner=person)

    def active(self) -> "ItemQuerySet":
        """After `visible_to`: those that need the person now, so not a snoozed one until it wakes."""
        return self.filter(Q(status__in=ACTIVE), resolved_at=None)

    def snoozed(self) -> "ItemQuerySet":
        return self.filter(Q(status=Status.SNOOZED), resolved_at=None)

    def closed(self) -> "ItemQuerySet":
        return self.filter(Q(status__in=[*CLOSED, Status.RESOLVED]))

    def active_first(self) -> "ItemQuerySet":
        """After `visible_to`: the active ones in their order, then the rest, newest first."""
        active = Q(status__in=ACTIVE)
        return self.order_by(Case(When(active, "priority")), Case(When(active, "opened_at")), "-id")


class Item(models.Model):
    """A projection of the log: one spell of a session needing a person. Its id is that of its first event."""

    id = models.BigIntegerField(primary_key=True)
    session = models.ForeignKey(Session, models.CASCADE, related_name="inbox_items")
    # The events still open, most urgent first. A resolved item keeps its last ones.
    concerns = StructField("events_app.values.Records", default=list)
    source_event_ids = ArrayField(models.BigIntegerField(), default=list)
    priority = models.PositiveSmallIntegerField()
    opened_at = models.DateTimeField()
    resolved_at = models.DateTimeField(null=True)
    closed_by_owner = models.BooleanField(default=False)

    objects = ItemQuerySet.as_manager()

    status: str
    snoozed_until: datetime | None

    class Meta:
        indexes = [
            models.Index(fields=["priority", "opened_at"], condition=Q(resolved_at=None), name="item_urgency")
        ]
        constraints = [
            models.UniqueConstraint(fields=["session"], condition=Q(resolved_at=None), name="one_live_item")
        ]

    def __str__(self) -> str:
        return f"{self.category} #{self.id}"

    @property
    def lead(self) -> Record:
        """The event that the item speaks for."""
        return self.concerns[0]

    @property
    def category(self) -> str:
        return NEEDS[self.lead.event_type].category

    @property
    def title(self) -> str:
        return str(self.session)

    @property
    def summary(self) -> str:
        return self.lead.summary

    @property
    def suggested_action(self) -> str:
        return self.lead.action or NEEDS[self.lead.event_type].suggestion

    @property
    def reason_for_priority(self) -> str:
        return f"{NEEDS[self.lead.event_type].reason} ({EVIDENCE[self.lead.provenance]})."


class Mark(models.Model):
    """A projection of the log: the last thing one person did with an item."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="marks", db_index=False)
    person = models.ForeignKey(Person, models.CASCADE, related_name="+", db_index=False)
    status = models.TextField(choices=Status)
    snoozed_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "person"], name="one_mark_each")]

    def __str__(self) -> str:
        return f"#{self.item_id} {self.status}"
