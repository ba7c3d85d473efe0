"""Hands the notices from one Redis subscription to all the streams of this process."""

import asyncio
import contextvars
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

import msgspec
import redis.asyncio
from django.conf import settings

from sessions_app.live import CHANNEL, Notice, Topic

# Beyond this, reloading everything is less work for a client than hearing of each change.
MAX_PENDING = 1000
RETRY_SECONDS = 0.5
CHECK_SECONDS = 15

Change = tuple[Topic, UUID | None]


class Mailbox:
    """What one stream has yet to say. A change that repeats meanwhile is said once."""

    def __init__(self, person_id: UUID) -> None:
        self.person_id = person_id
        self.changes: dict[Change, None] = {}
        self.has_gap = False
        self.filled = asyncio.Event()

    def put(self, notice: Notice) -> None:
        self.changes[notice.topic, notice.session_id] = None
        self.filled.set()
        if len(self.changes) > MAX_PENDING:
            self.note_gap()

    def note_gap(self) -> None:
        self.changes, self.has_gap = {}, True
        self.filled.set()

    async def take(self, seconds: float) -> tuple[list[Change], bool]:
        """The changes, and whether any were missed. With neither, the time ran out."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.filled.wait()
        taken = list(self.changes), self.has_gap
        self.changes, self.has_gap = {}, False
        self.filled.clear()
        return taken


class Relay:
    def __init__(self) -> None:
        self.mailboxes: set[Mailbox] = set()
        self.listener: asyncio.Task[None] | None = None
        self.is_subscribed = False

    @contextmanager
    def mailbox(self, person_id: UUID) -> Iterator[Mailbox]:
        """Its first news is a gap, once every later change is sure to reach it."""
        mailbox = Mailbox(person_id)
        self.mailboxes.add(mailbox)
        if self.is_subscribed:
            mailbox.note_gap()
        # The listener outlives this request, so it must not keep the request's context.
        self.listener = self.listener or asyncio.create_task(self._listen(), context=contextvars.Context())
        try:
            yield mailbox
        finally:
            self.mailboxes.remove(mailbox)
            if not self.mailboxes and self.listener:
                self.listener.cancel()
                self.listener, self.is_subscribed = None, False

    async def _listen(self) -> None:
        while True:
            with suppress(redis.RedisError, OSError):
                await self._subscribe()
            self.is_subscribed = False
            await asyncio.sleep(RETRY_SECONDS)

    async def _subscribe(self) -> None:
        client = redis.asyncio.Redis.from_url(
            settings.REDIS_URL, socket_connect_timeout=1, health_check_interval=CHECK_SECONDS
        )
        async with client, client.pubsub() as subscription:
            await subscription.subscribe(CHANNEL)
            while True:
                if message := await subscription.get_message(timeout=CHECK_SECONDS):
                    self._deliver(message["type"], message["data"])

    def _deliver(self, kind: str, data: bytes) -> None:
        # The client subscribes again by itself after a lost connection, and this is the only sign of it.
        if kind == "subscribe":
            self.is_subscribed = True
            for mailbox in self.mailboxes:
                mailbox.note_gap()
        elif kind == "message":
            for notice in msgspec.msgpack.decode(data, type=list[Notice]):
                for mailbox in self.mailboxes:
                    if notice.person_id in (None, mailbox.person_id):
                        mailbox.put(notice)


relay = Relay()
