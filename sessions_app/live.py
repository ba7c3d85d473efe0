"""Tells open streams what changed. A notice carries no content, and losing one only costs a resync."""

import logging
from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from uuid import UUID

import msgspec
import redis
from django.conf import settings
from django.db import transaction

from sessions_app.models import Person, Session

CHANNEL = "catchup:live"

logger = logging.getLogger(__name__)


class Topic(StrEnum):
    SESSION = "session"  # its messages, state, sharing or the caller's cursor
    SUMMARY = "summary"
    EVENTS = "events"  # its log or pins
    INBOX = "inbox"
    MACHINES = "machines"
    ACCESS = "access"  # a token or sign-in may have ended: the person's streams check themselves


class Notice(msgspec.Struct, frozen=True, array_like=True):
    topic: Topic
    session_id: UUID | None
    person_id: UUID | None  # the only one told; None tells the whole team


@cache
def client() -> redis.Redis:
    return redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=2)


def announce(topic: Topic, sessions: Iterable[Session]) -> None:
    """Tell everyone who may see these sessions, once the transaction commits."""
    _send([Notice(topic, each.id, None if each.shared else each.owner_id) for each in sessions])


def tell(person: Person, topic: Topic, session_id: UUID | None = None) -> None:
    _send([Notice(topic, session_id, person.id)])


def _send(notices: list[Notice]) -> None:
    def publish() -> None:
        try:
            client().publish(CHANNEL, msgspec.msgpack.encode(notices))
        except redis.RedisError as error:
            logger.warning("Open pages were not told of a change: %s", error)

    if notices:
        transaction.on_commit(publish)
