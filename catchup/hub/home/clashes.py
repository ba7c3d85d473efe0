"""Finds live sessions that have edited the same file on one machine."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PureWindowsPath
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone

from sessions_app.models import Person, Session, State, Thread
from sessions_app.models.sessions import STALE_AFTER, visible_to

MAX_THREADS = 300


class Clash(NamedTuple):
    path: str
    other: str  # the other session's title


def find(person: Person, shown: Iterable[Session]) -> dict[UUID, list[Clash]]:
    """A filtered-out session counts too; one that the person may not see does not."""
    threads = (
        Thread.objects.filter(
            visible_to(person, "session__"),
            session__device__in={session.device_id for session in shown},
            session__last_activity_at__gte=timezone.now() - STALE_AFTER,
        )
        .exclude(session__recorded_state=State.DONE)
        .order_by("-last_activity_at")
        .values_list("session", "session__title", "session__device", "session__cwd", "facts")
    )
    editors: dict[tuple[UUID, str], dict[UUID, str]] = defaultdict(dict)
    for session_id, title, device_id, cwd, facts in threads[:MAX_THREADS]:
        for file in facts.files_changed:
            editors[device_id, _absolute(cwd, file.text)][session_id] = title

    clashes = defaultdict(list)
    for (_, path), titles in editors.items():
        for session_id in titles if len(titles) > 1 else ():
            other = next(title for other_id, title in titles.items() if other_id != session_id)
            clashes[session_id].append(Clash(path, other))
    return clashes


def _absolute(cwd: str, path: str) -> str:
    """Some agents name files from their working folder. Windows rules read both systems' paths."""
    return posixpath.normpath(PureWindowsPath(cwd, path).as_posix())
