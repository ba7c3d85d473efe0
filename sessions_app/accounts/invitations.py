"""An admin's link with which a new person chooses a password.

It works only on an account that was never used, so that no admin can let themselves into someone's sessions.
"""

from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.contrib.auth.views import PasswordResetConfirmView
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from sessions_app.accounts.sign_in import PASSWORD_BACKEND
from sessions_app.models import Person

NEVER_USED = Q(last_login=None, devices=None)

tokens = PasswordResetTokenGenerator()
tokens.key_salt = __name__


def invitable() -> QuerySet[Person]:
    return Person.objects.filter(NEVER_USED, is_active=True)


def issue(person: Person) -> str:
    """The link's path. It ends the person's earlier invitations, as each is tied to their password's hash."""
    person.set_unusable_password()
    if not invitable().filter(id=person.id).update(password=person.password):
        raise ValidationError(
            f"{person.username} has joined already, or is disabled. "
            f"For a sign-in link, run `catchup user link {person.username}` on the hub's machine."
        )
    return reverse(
        "invitation", args=[urlsafe_base64_encode(str(person.id).encode()), tokens.make_token(person)]
    )


class Accept(PasswordResetConfirmView):
    """Opening the link uses nothing up, so a chat that previews it does no harm."""

    template_name = "accounts/invitation.html"
    token_generator = tokens
    reset_url_token = "accept"
    post_reset_login = True
    post_reset_login_backend = PASSWORD_BACKEND
    success_url = "/"

    def get_user(self, uidb64: str) -> Person | None:
        named = super().get_user(uidb64)
        return invitable().filter(id=named.pk).first() if named else None
