from dataclasses import dataclass, field

import msgspec
import zstandard
from django.test import Client
from rest_framework.test import APIClient

from sessions_app import protocol
from sessions_app.models import Device, Person, Session


@dataclass
class Member:
    """A person with a device, who talks to the hub through Django's test clients."""

    person: Person
    device: Device
    token: str
    receipts: dict = field(default_factory=dict)

    @classmethod
    def named(cls, name, **fields):
        return cls.on_new_device(Person.objects.create_user(name, **fields), f"{name}-laptop")

    @classmethod
    def on_new_device(cls, person, name, **fields):
        return cls(person, *Device.objects.issue(owner=person, name=name, **fields))

    @property
    def api(self):
        return APIClient(headers={"Authorization": f"Bearer {self.token}"})

    @property
    def browser(self):
        client = Client()
        client.force_login(self.person, backend="django.contrib.auth.backends.ModelBackend")
        return client

    def upload(self, *pieces):
        body = msgspec.msgpack.encode(protocol.Upload(list(pieces)))
        return self.api.post("/api/uploads", body, content_type=protocol.MEDIA_TYPE)

    def send(self, path, data, *, format="claude", rewrite=False, **fields):
        """Upload whatever the hub lacks of a file that now holds `data`."""
        last = self.receipts.get(path)
        generation = last.generation + rewrite if last else 0
        offset = last.offset if last and not rewrite else 0
        piece = protocol.Piece(path, format, generation, offset, zstandard.compress(data[offset:]), **fields)
        response = self.upload(piece)
        assert response.status_code == 200, response.content
        [self.receipts[path]] = msgspec.json.decode(response.content, type=protocol.Receipts).receipts
        return self.receipts[path]

    def push(self, transcript, **fields):
        """Upload a transcript from `tests.transcripts`, or its new lines, and return the session."""
        receipt = self.send(transcript.path, bytes(transcript), format=transcript.format, **fields)
        return Session.objects.get(id=receipt.session_ids[0])
