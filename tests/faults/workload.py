"""People and agents who keep using a hub through its faults, and note what it acknowledged."""

import random
import threading
import time
from contextlib import suppress

import httpx2

from tests.transcripts.claude import Claude

SESSIONS = 4


def add_turn(transcript):
    step = f"STEP: step {len(transcript.records)}."
    return transcript.prompt("Go on.").shell("pytest", "3 passed").reply(step)


class Workload:
    def __init__(self, hub, seed):
        self.hub, self.person, self.seed = hub, hub.owner, seed
        self.folder = hub.home / ".claude/projects/-srv-shop"
        self.watched = [add_turn(Claude()) for _ in range(SESSIONS)]
        self.uploaded = add_turn(Claude())
        self.sessions = [self.person.push(self.uploaded)]
        self.pins, self.events = set(), set()
        self.setbacks = []  # acknowledged offsets that the hub later went back on
        self.errors = []
        self._stopping = threading.Event()
        jobs = {self.append: 0.4, self.upload: 0.5, self.pin: 0.4, self.post_event: 0.4, self.view: 0.1}
        self._threads = [threading.Thread(target=self._repeat, args=job) for job in jobs.items()]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def _repeat(self, job, pause):
        chance = random.Random(f"{self.seed}:{job.__name__}")
        while not self._stopping.wait(pause):
            try:
                job(chance)
            except httpx2.TransportError:
                pass
            except httpx2.HTTPStatusError as error:
                if error.response.status_code < 500:
                    self.errors.append(error)
            except Exception as error:
                self.errors.append(error)

    def _call(self, method, path, **options):
        return self.person.api.request(method, f"/api/{path}", **options).raise_for_status().json()

    def append(self, chance):
        add_turn(chance.choice(self.watched)).save(self.folder)

    def upload(self, chance):
        """Beside the collector, which would hide a loss by sending the bytes again."""
        acknowledged = self.person.offsets[self.uploaded.path]
        self.person.push(add_turn(self.uploaded))
        if self.person.offsets[self.uploaded.path] < acknowledged:
            self.setbacks.append(acknowledged)

    def pin(self, chance):
        self.sessions = [each["id"] for each in self._call("GET", "sessions")["sessions"]]
        session = chance.choice(self.sessions)
        message = chance.choice(self._call("GET", f"sessions/{session}/messages")["messages"])["id"]
        self._call("POST", f"sessions/{session}/pins", json={"messageId": message})
        self.pins.add(f"session:{session}:message:{message}:operator_pin")

    def post_event(self, chance):
        """With the same key until it is acknowledged, as a careful client does."""
        key = f"run-{len(self.events)}"
        event = {"relatedSessionId": self.sessions[0], "eventType": "progress", "summary": key}
        self._call("POST", "system-events", json={**event, "idempotencyKey": key})
        self.events.add(key)

    def view(self, chance):
        """One viewer in four goes without a word."""
        lease = f"sessions/{chance.choice(self.sessions)}/summary/viewers/{chance.getrandbits(32)}"
        try:
            for _ in range(chance.randint(1, 6)):
                self._call("PUT", lease)
                time.sleep(0.3)
        finally:
            with suppress(httpx2.TransportError):
                if chance.random() < 0.75:
                    self.person.api.delete(f"/api/{lease}")
