from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models

from sessions_app.models.append_only import append_only
from sessions_app.models.people import Device
from sessions_app.protocol import Outcome, Receipt


class Source(models.Model):
    """One file on one device, and how far the hub has got in it."""

    id = models.UUIDField(primary_key=True)
    device = models.ForeignKey(Device, models.PROTECT, related_name="sources")
    path = models.TextField()
    format = models.CharField(max_length=20)
    hints = models.JSONField(default=dict)
    generation = models.PositiveIntegerField(default=0)
    offset = models.PositiveBigIntegerField(default=0)
    stamp = models.TextField(blank=True)
    segment_count = models.PositiveIntegerField(default=0)
    at_end = models.BooleanField(default=True)
    purged = models.BooleanField(default=False)

    # What reading it gave. A rebuild starts these afresh.
    reader_state = models.BinaryField(default=b"")
    session_ids = ArrayField(models.UUIDField(), default=list)
    reconciled_generation = models.PositiveIntegerField(default=0)
    damaged_lines = models.PositiveIntegerField(default=0)
    unknown_records = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        indexes = [GinIndex(fields=["session_ids"], name="source_sessions")]

    def __str__(self) -> str:
        return self.path

    @property
    def name(self) -> str:
        """The same for its copies on other machines."""
        return self.path.rpartition("/")[2]

    def receipt(self, outcome: Outcome = Outcome.STORED) -> Receipt:
        return Receipt(
            path=self.path,
            outcome=Outcome.PURGED if self.purged else outcome,
            generation=self.generation,
            offset=self.offset,
            stamp=self.stamp,
            session_ids=self.session_ids,
            damaged_lines=self.damaged_lines,
            error=self.error,
        )


class Segment(models.Model):
    """A run of whole lines, masked and compressed. The offsets and hash describe the bytes before masking."""

    source = models.ForeignKey(Source, models.PROTECT, related_name="segments", db_index=False)
    number = models.PositiveIntegerField()
    generation = models.PositiveIntegerField()
    start = models.PositiveBigIntegerField()
    end = models.PositiveBigIntegerField()
    skipped = models.PositiveBigIntegerField(default=0)  # the length of a last line too long to keep
    source_hash = models.CharField(max_length=32)
    at_end = models.BooleanField()
    # The time given to records that carry none.
    modified_at = models.DateTimeField()
    received_at = models.DateTimeField()
    data = models.BinaryField()
    # Runs of lines kept by earlier segments: [before which own line, segment number, first line, count].
    repeats = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "number"], name="segment_number")]
        triggers = append_only()

    def __str__(self) -> str:
        return f"{self.source_id} [{self.start}, {self.end})"
