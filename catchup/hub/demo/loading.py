from datetime import timedelta

import zstandard
from django.db import transaction
from django.utils import timezone

from catchup.hub import pipeline
from catchup.hub.demo.stories import stories
from catchup.hub.demo.transcripts import WRITERS
from sessions_app import seen
from sessions_app.models import Device, Person, Session
from sessions_app.protocol import Piece, Report, Upload


@transaction.atomic
def load_fleet(person: Person) -> None:
    """Upload every story from its machine, as a collector would."""
    now = timezone.now()
    fleet = list(stories())
    for machine in sorted({story.machine for story in fleet}):
        device, _ = Device.objects.issue(owner=person, name=machine)
        pieces = [
            Piece(f"/demo/{name}", story.agent, 0, 0, zstandard.compress(data), hints={"cwd": story.cwd})
            for story in fleet
            if story.machine == machine
            for name, data in WRITERS[story.agent](story)
            .files(now - timedelta(minutes=story.minutes_ago))
            .items()
        ]
        report = Report(hostname=machine, watching=True, hooks=list(WRITERS), folders=["/demo"])
        pipeline.accept(device, Upload(pieces, report))
        # No collector will report again, and the machine should not read as gone quiet.
        Device.objects.filter(id=device.id).update(last_contact_at=now + timedelta(days=1))
    read = Session.objects.filter(owner=person, title__in=[story.title for story in fleet if story.seen])
    seen.advance_to_end(person=person, sessions=read)
