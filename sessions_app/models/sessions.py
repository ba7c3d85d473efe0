import re
from datetime import timedelta
from uuid import UUID

from django.db import models
from django.db.models import F, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce, Greatest
from django.urls import reverse
from django.utils import timezone

from sessions_app.models.fields import StructField
from sessions_app.models.people import Device, Person
from sessions_app.transcript.facts import Facts
from sessions_app.transcript.findings import MAIN
from sessions_app.transcript.ids import derive
from sessions_app.transcript.values import ThreadKind

STALE_AFTER = timedelta(minutes=30)
# History that had been idle this long when it was imported is not news.
HISTORY_AFTER = timedelta(days=7)


class State(models.TextChoices):
    NEEDS_YOU = "needs_you"
    FAILED = "failed"
    DONE = "done"
    STALE = "stale"
    WORKING = "working"


def visible_to(person: Person, through: str = "") -> Q:
    """The one rule for what a person may see. `through` leads to the session, as in "session__"."""
    mine_or_shared = Q(**{f"{through}owner": person}) | Q(**{f"{through}shared": True})
    return mine_or_shared & Q(**{f"{through}purged_at": None})


class SessionQuerySet(models.QuerySet["Session"]):
    def visible_to(self, person: Person) -> "SessionQuerySet":
        return self.filter(visible_to(person))

    def listed(self) -> "SessionQuerySet":
        """Those with something to show, latest activity first."""
        return self.filter(last_activity_at__isnull=False).order_by("-last_activity_at", "-id")

    def in_state(self, state: str) -> "SessionQuerySet":
        silent = Q(last_activity_at__lt=timezone.now() - STALE_AFTER)
        if state in (State.STALE, State.WORKING):
            return self.filter(silent if state == State.STALE else ~silent, recorded_state=State.WORKING)
        return self.filter(recorded_state=state)

    def with_unread(self, person: Person) -> "SessionQuerySet":
        """Adds `seen_through`, the person's cursor in the main thread, and `unread`."""
        cursor = SeenCursor.objects.filter(person=person, thread_id=OuterRef("main_thread_id"))
        return self.annotate(
            seen_through=Coalesce(Subquery(cursor.values("index")), 0),
            unread=Greatest(
                F("message_count") - Greatest("seen_through", "known_through", "history_through"), 0
            ),
        )

    def named(self, text: str) -> "SessionQuerySet":
        """Those with each of these words in their title, project or agent's id."""
        return self.filter(
            *(
                Q(title__icontains=word) | Q(project__icontains=word) | Q(source_id__icontains=word)
                for word in text.split()
            )
        )

    def with_prefix(self, prefix: str) -> "SessionQuerySet":
        """Those whose id, or whose agent's id for them, starts this way."""
        matches = Q(source_id__startswith=prefix)
        if re.fullmatch(r"[0-9a-fA-F]{1,32}", digits := prefix.replace("-", "")):
            matches |= Q(id__range=(UUID(digits.ljust(32, "0")), UUID(digits.ljust(32, "f"))))
        return self.filter(matches)


class Session(models.Model):
    id = models.UUIDField(primary_key=True)
    owner = models.ForeignKey(Person, models.PROTECT, related_name="sessions", db_index=False)
    agent = models.CharField(max_length=20)
    source_id = models.CharField(max_length=200, db_index=True)
    main_thread_id = models.UUIDField()
    shared = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    # A purged session keeps only its identity, as a tombstone.
    purged_at = models.DateTimeField(null=True, blank=True)
    purged_by = models.ForeignKey(
        Person, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )

    # The rest is a projection, kept in this row so that a list is one query.
    device = models.ForeignKey(
        Device, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    format = models.CharField(max_length=20, blank=True)
    title = models.TextField(blank=True)
    title_rank = models.PositiveSmallIntegerField(default=0)
    project = models.TextField(blank=True)
    project_key = models.TextField(blank=True)
    cwd = models.TextField(blank=True)
    branch = models.TextField(blank=True)
    started_at = models.DateTimeField(null=True, blank=True)
    last_activity_at = models.DateTimeField(null=True, blank=True)
    parent_source_id = models.CharField(max_length=200, blank=True)
    origin = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="forks")
    # The same for all sessions that share history.
    family = models.UUIDField(null=True, blank=True)
    # Positions in the main thread: its end, the last thing typed or replayed, and the end of old history.
    message_count = models.PositiveIntegerField(default=0)
    known_through = models.PositiveIntegerField(default=0)
    history_through = models.PositiveIntegerField(default=0)
    # Kept by the recorder: the state, never `stale`, and the latest thing that matters.
    recorded_state = models.CharField(max_length=10, choices=State, default=State.WORKING)
    headline = models.TextField(blank=True)
    headline_message_id = models.UUIDField(null=True, blank=True)

    objects = SessionQuerySet.as_manager()

    # What ingest writes.
    PROJECTED = (
        *("device", "format", "title", "title_rank", "project", "project_key", "cwd", "branch"),
        *("started_at", "last_activity_at", "parent_source_id", "origin", "family"),
        *("message_count", "known_through", "history_through"),
    )

    seen_through: int
    unread: int

    class Meta:
        indexes = [
            models.Index(fields=["family"], condition=Q(family__isnull=False), name="session_family"),
            models.Index(fields=["-last_activity_at", "-id"], name="session_activity"),
            models.Index(fields=["owner", "recorded_state", "-last_activity_at"], name="session_owner_state"),
            models.Index(
                fields=["parent_source_id"], condition=~Q(parent_source_id=""), name="session_parent"
            ),
        ]

    def __str__(self) -> str:
        return self.title or self.source_id

    def get_absolute_url(self) -> str:
        return reverse("session", args=[self.id])

    @classmethod
    def identified(cls, *, owner_id: UUID, agent: str, source_id: str) -> "Session":
        """An unsaved session with the id that these three always give."""
        session_id = derive(owner_id, f"{agent}:{source_id}")
        return cls(
            id=session_id,
            owner_id=owner_id,
            agent=agent,
            source_id=source_id,
            main_thread_id=derive(session_id, MAIN),
        )

    def threads_in_order(self) -> list["Thread"]:
        """The main thread, then the others as they started."""
        threads = self.threads.defer("facts").order_by("started_at", "key")
        return sorted(threads, key=lambda thread: thread.key != MAIN)

    @property
    def state(self) -> State:
        silent = self.last_activity_at and timezone.now() - self.last_activity_at > STALE_AFTER
        return State.STALE if self.recorded_state == State.WORKING and silent else State(self.recorded_state)


class SharedProject(models.Model):
    """Each new session of this person in this project starts out shared."""

    owner = models.ForeignKey(Person, models.CASCADE, related_name="shared_projects", db_index=False)
    project_key = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "project_key"], name="project_shared_once")]

    def __str__(self) -> str:
        return self.project_key


class Thread(models.Model):
    """Its counts and usage take in superseded work and leave out replayed history."""

    id = models.UUIDField(primary_key=True)
    session = models.ForeignKey(Session, models.CASCADE, related_name="threads")
    key = models.TextField(blank=True)
    kind = models.CharField(max_length=10, choices=[(kind.value, kind.value) for kind in ThreadKind])
    label = models.TextField(blank=True)
    agent_type = models.TextField(blank=True)
    spawn_key = models.TextField(blank=True)
    spawn_message_id = models.UUIDField(null=True, blank=True)
    started_at = models.DateTimeField(null=True, blank=True)
    last_activity_at = models.DateTimeField(null=True, blank=True)
    message_count = models.PositiveIntegerField(default=0)
    last_message_id = models.UUIDField(null=True, blank=True)
    prompts = models.PositiveIntegerField(default=0)
    tool_calls = models.PositiveIntegerField(default=0)
    compactions = models.PositiveIntegerField(default=0)
    superseded = models.PositiveIntegerField(default=0)  # exchanges, counted by their prompts
    # Goes up whenever a message is added or changed, and is stamped on that message.
    revision = models.PositiveIntegerField(default=0)
    tallies = StructField("sessions_app.transcript.usage.Tallies", default=list)
    facts = StructField("sessions_app.transcript.facts.Facts", default=Facts)

    def __str__(self) -> str:
        return self.label or self.kind


class SeenCursor(models.Model):
    person = models.ForeignKey(Person, models.CASCADE, related_name="+", db_index=False)
    session = models.ForeignKey(Session, models.CASCADE, related_name="cursors")
    thread_id = models.UUIDField()
    index = models.PositiveIntegerField()
    # Finds the position again if a rebuild numbers the thread differently.
    message_id = models.UUIDField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "thread_id"], name="one_cursor_per_thread")]

    def __str__(self) -> str:
        return f"{self.person_id} at {self.index}"
