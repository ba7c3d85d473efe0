"""The first person, and the device through which the hub's own machine uploads."""

import getpass
import re
import socket
from contextlib import suppress
from pathlib import Path

import msgspec
from django.conf import settings
from django.core.management import call_command

from catchup.client.login import Login, is_loopback
from catchup.server.address import Address
from catchup.server.certificate import Certificate
from catchup.server.paths import data_dir, write_private
from sessions_app.accounts import links, people
from sessions_app.models import Device, Person
from sessions_app.models.people import hash_token


def path() -> Path:
    return data_dir() / "local.json"


def prepare(address: Address, certificate: Certificate | None, *, demo: bool) -> tuple[Person, Login]:
    """Leave a token where client commands on this machine find it, so that they need no login."""
    token = _saved_token()
    device = Device.objects.active().filter(token_hash=hash_token(token)).first()
    if device is None:
        device, token = Device.objects.issue(owner=_first_person(), name=socket.gethostname())
    fingerprint = certificate.fingerprint if certificate else ""
    # Whatever the address, it is this machine's own, so plain HTTP to it crosses no network.
    login = Login(address.local_url, token, fingerprint, allow_http=not is_loopback(address.local_host))
    write_private(path(), msgspec.json.encode(login))
    if demo:
        call_command("load_demo")
    return device.owner, login


def readmit() -> None:
    """After a restore, keep the token that this machine's running collector holds."""
    if token := _saved_token():
        defaults = {"owner": _first_person(), "name": socket.gethostname()}
        Device.objects.get_or_create(token_hash=hash_token(token), defaults=defaults)


def link(person: Person) -> str:
    return settings.PUBLIC_URL + links.issue(person)


def _saved_token() -> str:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode(path().read_bytes(), type=Login).token
    return ""


def _first_person() -> Person:
    first = Person.objects.filter(is_active=True).order_by("-is_staff", "date_joined").first()
    return first or people.add(_login_name(), admin=True)


def _login_name() -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return re.sub(r"[^\w.@+-]", "-", getpass.getuser())
    return "owner"
