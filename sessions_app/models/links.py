from django.db import models

from sessions_app.models.people import Person


class SignInLink(models.Model):
    """Deleted when it is used."""

    token_hash = models.CharField(max_length=64, primary_key=True)
    person = models.ForeignKey(Person, models.CASCADE, related_name="sign_in_links")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Sign-in link for {self.person}"
