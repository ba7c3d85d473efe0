"""The fold's state. Threads and messages are recreated by a rebuild, so they are named by plain ids."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from sessions_app.models import Person, Session
from sessions_app.models.fields import StructField
from summaries_app.ledger.chunks import Span
from summaries_app.ledger.values import Coverage


class Fold(models.Model):
    """One thread's ledger and the work on it. Whoever changes its chunks locks this row first."""

    thread_id = models.UUIDField(primary_key=True)
    session = models.ForeignKey(Session, models.CASCADE, related_name="folds")
    # The messages up to here are to be folded.
    target = models.PositiveIntegerField(default=0)
    # Writing a summary again starts a new draft. The ledger is the old draft's until that one is whole.
    draft = models.PositiveIntegerField(default=0)
    ledger_draft = models.PositiveIntegerField(default=0)
    ledger = StructField("summaries_app.ledger.values.Ledger", null=True)
    coverage = StructField("summaries_app.ledger.values.Coverage", default=Coverage)
    # Why no more calls are made until the next opening.
    error = models.TextField(blank=True)
    failures_in_a_row = models.PositiveSmallIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.thread_id)

    @property
    def is_rewriting(self) -> bool:
        return self.draft != self.ledger_draft

    def drafted(self) -> "models.QuerySet[Chunk]":
        return self.chunks.filter(draft=self.draft)


class Chunk(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    class Job(models.TextChoices):
        EXTRACT = "extract"
        # Asks whether its range settles what was open before it.
        RECONCILE = "reconcile"
        # Its range has nothing to send, such as history replayed from another session.
        NOTHING = "nothing"

    fold = models.ForeignKey(Fold, models.CASCADE, related_name="chunks")
    draft = models.PositiveIntegerField()
    job = models.CharField(max_length=10, choices=Job, default=Job.EXTRACT)
    first = models.PositiveIntegerField()
    last = models.PositiveIntegerField()
    start = models.PositiveIntegerField(default=0)
    stop = models.PositiveIntegerField(default=0)
    # These find the range again if a rebuild numbers the thread differently.
    first_message_id = models.UUIDField()
    last_message_id = models.UUIDField()

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    # The Celery message's id while it is queued, and the proof of a worker's claim while it runs.
    ticket = models.UUIDField(null=True, blank=True)
    # Past this, its message or its worker is taken to be lost.
    overdue_at = models.DateTimeField(null=True, blank=True)
    error = models.TextField(blank=True)
    extract = StructField("summaries_app.ledger.values.Extract", null=True)
    model = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(first__lte=models.F("last")), name="chunk_range_in_order"),
            models.CheckConstraint(condition=Q(state="done") | Q(extract=None), name="extract_only_if_done"),
        ]
        indexes = [models.Index(fields=["state"], condition=Q(state="running"), name="running_chunks")]

    def __str__(self) -> str:
        return f"messages {self.first} to {self.last}"

    @property
    def span(self) -> Span:
        return Span(self.first, self.last, self.start, self.stop)


class ViewerQuerySet(models.QuerySet["Viewer"]):
    def leased(self) -> "ViewerQuerySet":
        """Those for whom a running call goes on."""
        return self.filter(expires_at__gt=timezone.now())

    def watching(self) -> "ViewerQuerySet":
        """Those for whom a new call may start."""
        return self.leased().filter(leaving=False)

    def latest_opening(self) -> "Viewer | None":
        """The one whose choice of model is used, and who pays."""
        return self.watching().select_related("person").order_by("-opened_at").first()


class Viewer(models.Model):
    fold = models.ForeignKey(Fold, models.CASCADE, related_name="viewers", db_index=False)
    person = models.ForeignKey(Person, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=200)
    opened_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    # The page is being reloaded, and may be back in a moment.
    leaving = models.BooleanField(default=False)
    model = models.TextField(blank=True)
    effort = models.TextField(blank=True)

    objects = ViewerQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["fold", "person", "key"], name="one_lease_per_viewer")]

    def __str__(self) -> str:
        return self.key

    @property
    def override(self) -> tuple[str, str]:
        return self.model, self.effort
