"""A person's machines. Nobody else sees or revokes them."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from django.utils import timezone

from sessions_app import live
from sessions_app.models import Device, Person
from sessions_app.models.people import DeviceQuerySet


def of(person: Person) -> DeviceQuerySet:
    return Device.objects.filter(owner=person, revoked_at=None)


def revoke(*, person: Person, device_id: UUID) -> Device:
    """Its token and its open streams stop working. What it uploaded stays."""
    device = get_object_or_404(of(person), id=device_id)
    device.revoked_at = timezone.now()
    device.save(update_fields=["revoked_at"])
    live.tell(person, live.Topic.ACCESS)
    live.tell(person, live.Topic.MACHINES)
    return device
