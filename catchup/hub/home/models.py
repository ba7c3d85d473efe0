from django.db import models

from sessions_app.models import Person, Session


class Snooze(models.Model):
    """Keeps a session's news out of a person's briefing for a while. A new inbox item gets through."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="+", db_index=False)
    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    until = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "session"], name="one_snooze_each")]

    def __str__(self) -> str:
        return f"{self.session_id} until {self.until}"
