from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import urlencode

import msgspec
import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex, OpClass
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Upper
from django.urls import reverse
from django.utils import timezone

from config import limits
from events_app.values import BOOKKEEPING, HUB, NEEDS, SOURCE_KINDS, EventType, Provenance, Record
from sessions_app.models import Person, Session
from sessions_app.models.append_only import append_only
from sessions_app.models.sessions import visible_to


class Tab(models.TextChoices):
    ALL = "all"
    LINKS = "links"
    PINNED = "pinned"


class Page(NamedTuple):
    events: list["Event"]
    has_more: bool


class EventQuerySet(models.QuerySet["Event"]):
    def visible_to(self, person: Person) -> "EventQuerySet":
        about_visible_session = Q(session=None) | visible_to(person, "session__")
        return self.filter(about_visible_session, Q(private=False) | Q(actor=person))

    def of_session(self, session: Session, person: Person) -> "EventQuerySet":
        """The same rule with no join, for a session that the person is known to see."""
        return self.filter(Q(private=False) | Q(actor=person), session=session)

    def standing(self) -> "EventQuerySet":
        """Without pins since removed, and without what was read from history that proved to be a replay."""
        return self.filter(~Exists(Retraction.objects.filter(event=OuterRef("id"))))

    def pins(self) -> "EventQuerySet":
        """Those in force."""
        return self.filter(event_type=EventType.PIN).standing()

    def matching(
        self,
        *,
        event_type: str = "",
        tab: str = "",
        q: str = "",
        attention: bool | None = None,
        include_retracted: bool = False,
    ) -> "EventQuerySet":
        """The filters of the events route, newest first."""
        events = self.order_by("-id")
        if event_type == Provenance.NOTIFY:
            events = events.filter(provenance=Provenance.NOTIFY)
        elif event_type:
            events = events.filter(event_type=event_type)
        if tab == Tab.ALL:
            events = events.exclude(event_type__in=BOOKKEEPING)
        elif tab:
            events = events.filter(event_type=EventType.LINK_SEEN if tab == Tab.LINKS else EventType.PIN)
        if q:
            events = events.filter(summary__icontains=q)
        if attention is not None:
            events = events.filter(attention=attention)
        if include_retracted:
            return events
        if event_type or tab:
            return events.standing()
        # The whole log shows each pin, followed by the event that removed it.
        return events.filter(~Exists(Retraction.objects.filter(event=OuterRef("id"), replayed=True)))

    def page(self, limit: int, *, before: int | None = None, after: int | None = None) -> Page:
        """Newest first, or oldest first when following on from `after`."""
        events = self.order_by("-id") if after is None else self.filter(id__gt=after).order_by("id")
        if before is not None:
            events = events.filter(id__lt=before)
        rows: list[Event] = list(events.select_related("actor")[: limit + 1])
        return Page(rows[:limit], len(rows) > limit)

    def capped_count(self) -> int:
        return self.order_by().values("id")[: limits.MAX_EVENT_TOTAL].count()


class Event(models.Model):
    """Written only by `events_app.log.append`."""

    event_type = models.TextField("type")
    # The C collation lets one index serve both uniqueness and search by prefix.
    idempotency_key = models.TextField(db_collation="C")
    key_scope = models.UUIDField(default=HUB)
    provenance = models.TextField(choices=[(each.value, each.value) for each in Provenance])
    at = models.DateTimeField("time", default=timezone.now)
    summary = models.TextField(blank=True)
    payload_json = models.TextField(default="{}")
    attention = models.BooleanField(default=False)
    session = models.ForeignKey(Session, models.PROTECT, null=True, related_name="events", db_index=False)
    message_id = models.UUIDField(null=True)
    actor = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)
    private = models.BooleanField(default=False)  # seen by its actor alone
    # Other sessions whose text it may hold. Purging any of them deletes it.
    quoted_session_ids = ArrayField(models.UUIDField(), default=list)

    objects = EventQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["idempotency_key", "key_scope"], name="event_recorded_once"),
            models.CheckConstraint(
                condition=Q(session__isnull=False) | Q(private=True), name="event_has_an_audience"
            ),
        ]
        indexes = [
            models.Index(fields=["session", "id"], name="event_session"),
            models.Index(fields=["session", "event_type", "id"], name="event_session_type"),
            models.Index(fields=["event_type", "id"], name="event_type"),
            models.Index(fields=["provenance", "id"], name="event_provenance"),
            models.Index(fields=["id"], condition=Q(attention=True), name="event_attention"),
            models.Index(fields=["at"], name="event_time"),
            # A short pending list keeps its merges from holding up the other writers.
            GinIndex(
                OpClass(Upper("summary"), "gin_trgm_ops"), gin_pending_list_limit=256, name="event_summary"
            ),
        ]
        triggers = [
            *append_only(),
            # Writers draw their ids one transaction at a time, so a follower never passes a late commit.
            pgtrigger.Trigger(
                name="committed_in_order",
                level=pgtrigger.Statement,
                when=pgtrigger.Before,
                operation=pgtrigger.Insert,
                func="PERFORM pg_advisory_xact_lock(TG_RELID::int, 0); RETURN NULL;",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.event_type} #{self.id}"

    @cached_property
    def payload(self) -> dict[str, Any]:
        return msgspec.json.decode(self.payload_json)

    @property
    def source_kind(self) -> str:
        return SOURCE_KINDS[Provenance(self.provenance)]

    @property
    def severity(self) -> int:
        """From 1, routine, to 5."""
        return NEEDS[self.event_type].severity if self.event_type in NEEDS else 1

    @property
    def message_url(self) -> str:
        """Empty for an event that names no message."""
        if not self.message_id:
            return ""
        thread = {"thread": self.payload["threadId"]} if "threadId" in self.payload else {}
        query = urlencode({**thread, "message": self.message_id})
        return f"{reverse('session', args=[self.session_id])}?{query}"

    def as_record(self) -> Record:
        return msgspec.convert(self, Record, from_attributes=True)


class Retraction(models.Model):
    """A projection: this event no longer stands, as its pin was removed or its message is a replay."""

    event = models.OneToOneField(Event, models.CASCADE, primary_key=True, related_name="+")
    replayed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"retraction of #{self.event_id}"
