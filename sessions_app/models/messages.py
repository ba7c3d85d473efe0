from collections.abc import Iterator

from django.db import models
from django.db.models import Q, Value

from sessions_app.models.fields import StructField
from sessions_app.models.sessions import Thread
from sessions_app.transcript import values
from sessions_app.transcript.values import Action, Detail, Entry, Kind

BATCH = 1000


class MessageQuerySet(models.QuerySet["Message"]):
    def entries(self, *, without: tuple[str, ...] = ()) -> list[Entry]:
        """The rows as plain values. The text columns named in `without` come back empty."""
        columns = [Value("") if name in without else name for name in Entry.__struct_fields__]
        return [Entry(key, Kind(kind), *rest) for key, kind, *rest in self.values_list(*columns)]

    def in_batches(self, length: int) -> Iterator[list[Entry]]:
        """A whole thread of this length in reading order, without its thinking."""
        for start in range(0, length, BATCH):
            batch = self.filter(index__range=(start + 1, start + BATCH)).order_by("index")
            yield batch.entries(without=("thinking",))


class Message(models.Model):
    """The stored form of an Entry. Nothing holds a foreign key to it, as a rebuild recreates it."""

    id = models.UUIDField(primary_key=True)
    thread = models.ForeignKey(
        Thread, models.DO_NOTHING, related_name="messages", db_index=False, db_constraint=False
    )
    index = models.PositiveIntegerField()
    revision = models.PositiveIntegerField(default=0)
    key = models.TextField()
    kind = models.TextField(choices=[(kind.value, kind.value) for kind in Kind])
    # A copy of the tool's action, so that edits, plans and spawning calls can be found in SQL.
    action = models.TextField(blank=True, choices=[(action.value, action.value) for action in Action])
    at = models.DateTimeField()
    text = models.TextField(blank=True)
    body = models.TextField(blank=True)
    output = models.TextField(blank=True)
    thinking = models.TextField(blank=True)
    model = models.TextField(blank=True)
    request = models.TextField(blank=True)
    mark = models.TextField(blank=True)
    superseded = models.BooleanField(default=False)
    replayed = models.BooleanField(default=False)
    detail = StructField("sessions_app.transcript.values.Detail", default=Detail)
    # The file, and the generation of it, that last held this message.
    source_id = models.UUIDField()
    generation = models.PositiveIntegerField(default=0)

    objects = MessageQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["thread", "index"], name="message_position")]
        indexes = [
            models.Index(fields=["mark"], condition=~Q(mark=""), name="message_mark"),
            models.Index(fields=["thread", "index"], condition=Q(action="spawn"), name="message_spawns"),
        ]

    def __str__(self) -> str:
        return f"#{self.index} {self.kind}"


class RequestQuerySet(models.QuerySet["Request"]):
    def plain(self) -> list[values.Request]:
        return [values.Request(*row) for row in self.values_list(*values.Request.__struct_fields__)]


class Request(models.Model):
    """One billed call to the agent's model."""

    id = models.UUIDField(primary_key=True)
    thread = models.ForeignKey(Thread, models.DO_NOTHING, related_name="requests", db_constraint=False)
    key = models.TextField()
    model = models.TextField(blank=True)
    input_tokens = models.BigIntegerField(null=True)
    output_tokens = models.BigIntegerField(null=True)
    cache_read_tokens = models.BigIntegerField(default=0)
    cache_write_tokens = models.BigIntegerField(default=0)
    calls = models.BigIntegerField(default=1)
    failed = models.BooleanField(default=False)
    replayed = models.BooleanField(default=False)

    objects = RequestQuerySet.as_manager()

    def __str__(self) -> str:
        return self.key
