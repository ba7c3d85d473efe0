from django.db import models

from events_app.models.inbox import Item
from events_app.reading.memory import Memory
from sessions_app.models import Session
from sessions_app.models.fields import StructField


class Track(models.Model):
    """A projection: all that the recorder needs to know of a session in order to read on."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="track")
    memory = StructField("events_app.reading.memory.Memory", default=Memory)
    item = models.ForeignKey(
        Item, models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )
    # Set while the session's headline is a tool call with no result yet: when it was made.
    running_since = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return str(self.session_id)
