"""`catchup user` and `catchup token`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from catchup.server.errors import HubError

user_commands = typer.Typer(help="Add people, and let them in.", no_args_is_help=True)
token_commands = typer.Typer(help="Make device tokens.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The person's user name.")]


@user_commands.command()
def add(
    name: Name, admin: Annotated[bool, typer.Option("--admin", help="Let them manage the hub.")] = False
) -> None:
    """Add a person, and print their one-time sign-in link."""
    with _hub():
        from catchup.server import local
        from sessions_app.accounts import people

        person = people.add(name, admin=admin)
        typer.echo(f"Added {person.username}{', an admin' if person.is_staff else ''}.", err=True)
        typer.echo(local.link(person))


@user_commands.command()
def link(name: Name) -> None:
    """Print a new one-time sign-in link."""
    with _hub():
        from catchup.server import local
        from sessions_app.accounts import people

        typer.echo(local.link(people.named(name)))


@user_commands.command("list")
def list_people(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """List everyone on the hub."""
    with _hub():
        from sessions_app.models import Person

        everyone = list(Person.objects.order_by("date_joined"))
    if as_json:
        rows = [
            {"name": each.username, "admin": each.is_staff, "active": each.is_active} for each in everyone
        ]
        typer.echo(json.dumps({"users": rows}))
        return
    for person in everyone:
        role = "disabled" if not person.is_active else "admin" if person.is_staff else "member"
        typer.echo(f"{person.username:<24} {role}")


@user_commands.command()
def admin(
    name: Name, remove: Annotated[bool, typer.Option("--remove", help="Make them a member again.")] = False
) -> None:
    """Make a person an admin, or a member again."""
    with _hub():
        from sessions_app.accounts import people

        person = people.named(name)
        people.set_admin(person, not remove)
    typer.echo(f"{person.username} is {'a member' if remove else 'an admin'}.")


@token_commands.command()
def create(
    name: Name,
    device: Annotated[str, typer.Option(help="The machine's name; by default, the one it reports.")] = "",
    upload_only: Annotated[bool, typer.Option("--upload-only", help="Let it upload, but not read.")] = False,
) -> None:
    """Print a new device token for a person."""
    with _hub():
        from sessions_app.accounts import people
        from sessions_app.models import Device

        Device._meta.get_field("name").clean(device, None)
        typer.echo(Device.objects.issue(owner=people.named(name), name=device, upload_only=upload_only)[1])


@contextmanager
def _hub() -> Iterator[None]:
    from django.core.exceptions import ValidationError

    from catchup.server import management

    with management.hub():
        try:
            yield
        except ValidationError as error:
            raise HubError(" ".join(error.messages)) from error
