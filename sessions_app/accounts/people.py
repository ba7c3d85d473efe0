"""Adding and disabling people, and choosing admins. A refusal is a ValidationError that says why."""

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from sessions_app import live
from sessions_app.models import Person


def add(name: str, *, admin: bool = False) -> Person:
    """The first person is an admin. Nobody has a password until they choose one."""
    name = Person._meta.get_field("username").clean(Person.normalize_username(name), None)
    admin = admin or not Person.objects.exists()
    taken = ValidationError(f"There is already a person named {name!r}.")
    if Person.objects.filter(username__iexact=name).exists():
        raise taken
    try:
        with transaction.atomic():
            return Person.objects.create_user(name, is_staff=admin, is_superuser=admin)
    except IntegrityError:
        raise taken from None


def named(name: str) -> Person:
    matches = Person.objects.filter(username__iexact=Person.normalize_username(name), is_active=True)
    person = matches.first() if name.isprintable() else None
    if person is None:
        raise ValidationError(f"Nobody here is named {name!r}. Add them with `catchup user add`.")
    return person


@transaction.atomic
def set_admin(person: Person, admin: bool) -> None:
    if not admin:
        _keep_an_admin(without=person)
    person.is_staff = person.is_superuser = admin
    person.save(update_fields=["is_staff", "is_superuser"])


@transaction.atomic
def set_active(person: Person, active: bool) -> None:
    """While a person is disabled, none of their tokens, browsers or links works. Their sessions stay."""
    if not active:
        _keep_an_admin(without=person)
    person.is_active = active
    person.save(update_fields=["is_active"])
    live.tell(person, live.Topic.ACCESS)


def _keep_an_admin(*, without: Person) -> None:
    # Locked, so that the last two admins cannot remove each other at once.
    admins = Person.objects.select_for_update(no_key=True).filter(is_staff=True, is_active=True)
    if list(admins) == [without]:
        raise ValidationError(f"{without.username} is the only admin. Make another first.")
