"""The one way in: everything that follows from an upload, in one transaction."""

from django.db import transaction
from django.utils import timezone

from catchup.hub import pacing
from events_app import recorder
from sessions_app import indexing, live
from sessions_app.ingest import uploads
from sessions_app.models import Device
from sessions_app.protocol import Receipt, Report, Upload
from summaries_app import following

# Recording contact more often than this would only make a device's uploads wait on one row.
CONTACT_SECONDS = 10


def accept(device: Device, upload: Upload) -> list[Receipt]:
    _note_contact(device, upload.report)
    if not upload.pieces:
        return []
    with pacing.paced(upload), transaction.atomic():
        receipts, changes = uploads.receive(device, upload.pieces)
        live.announce(live.Topic.SESSION, [change.session for change in changes])
        indexing.follow(changes)
        following.follow(changes)
        recorder.record(changes)
    return receipts


def _note_contact(device: Device, report: Report | None) -> None:
    now = timezone.now()
    is_news = device.is_quiet or report not in (None, device.report)
    if is_news or (now - (device.last_contact_at or now)).total_seconds() > CONTACT_SECONDS:
        device.last_contact_at, device.report = now, report or device.report
        device.save(update_fields=["last_contact_at", "report"])
    if is_news:
        live.tell(device.owner, live.Topic.MACHINES)
