"""What the transcript writers share. Each offers the steps of `Claude` that its format can show."""

import json
import uuid
from datetime import UTC, datetime, timedelta


class Transcript:
    format = ""
    model = ""

    def __init__(self, session_id=None, *, cwd="/srv/shop", start=None):
        self.now = start or datetime.now(UTC) - timedelta(minutes=5)
        self.session_id = session_id or self.new_id()
        self.cwd = cwd
        self.records = []

    def new_id(self):
        return str(uuid.uuid4())

    def tick(self):
        self.now += timedelta(milliseconds=50)
        return self.now.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def tick_milliseconds(self):
        self.tick()
        return int(self.now.timestamp() * 1000)

    @property
    def name(self):
        return f"{self.session_id}.jsonl"

    @property
    def path(self):
        return f"/transcripts/{self.format}/{self.name}"

    def __bytes__(self):
        return b"".join(json.dumps(record).encode() + b"\n" for record in self.records)

    def save(self, folder, data=None):
        path = folder / self.name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data or bytes(self))
        return path

    def write(self, record):
        self.records.append(record)
        return self

    def unknown(self):
        return self.write({"type": "hologram", "timestamp": self.tick(), "message": [1], "data": "new"})


def steps(statuses, text_field):
    return [{text_field: text.replace("_", " "), "status": status} for text, status in statuses.items()]
