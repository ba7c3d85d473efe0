"""The first person, and the device through which the hub's own machine uploads."""

import getpass
import json
import re
import socket
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.management import call_command

from catchup.server.certificate import Certificate
from catchup.server.paths import data_dir, write_private
from sessions_app.accounts import links, people
from sessions_app.models import Device, Person
from sessions_app.models.people import hash_token


def path() -> Path:
    return data_dir() / "local.json"


def prepare(url: str, certificate: Certificate | None, *, demo: bool) -> tuple[Person, str]:
    """Leave the token where client commands on this machine find it, so that they need no login."""
    person, token = _known_device() or _new_device()
    pinned = {"certificate": certificate.path.read_text()} if certificate else {}
    write_private(path(), json.dumps({"url": url, "token": token, **pinned}).encode())
    if demo:
        call_command("load_demo")
    return person, token


def link(person: Person) -> str:
    return settings.PUBLIC_URL + links.issue(person)


def _known_device() -> tuple[Person, str] | None:
    with suppress(FileNotFoundError, ValueError, Device.DoesNotExist):
        token = json.loads(path().read_bytes())["token"]
        return Device.objects.active().get(token_hash=hash_token(token)).owner, token
    return None


def _new_device() -> tuple[Person, str]:
    first = Person.objects.filter(is_active=True).order_by("-is_staff", "date_joined").first()
    person = first or people.add(_login_name(), admin=True)
    return person, Device.objects.issue(owner=person, name=socket.gethostname())[1]


def _login_name() -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return re.sub(r"[^\w.@+-]", "-", getpass.getuser())
    return "owner"
