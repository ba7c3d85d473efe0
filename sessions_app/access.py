"""Look-ups for views. What a person may not see is a 404."""

from typing import cast
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from rest_framework.request import Request

from sessions_app.models import Person, Session, Thread
from sessions_app.models.sessions import SessionQuerySet


def caller(request: HttpRequest | Request) -> Person:
    """Every view is behind a sign-in unless it says otherwise."""
    return cast(Person, request.user)


def get_session(person: Person, reference: UUID | str, sessions: SessionQuerySet | None = None) -> Session:
    """By its id, or by a prefix of that or of the agent's id that fits only one."""
    visible = (Session.objects if sessions is None else sessions).visible_to(person)
    if isinstance(reference, UUID):
        matches = list(visible.filter(id=reference))
    else:
        matches = [] if "\0" in reference else list(visible.with_prefix(reference)[:2])
    if len(matches) != 1:
        raise Http404(
            f"{'More than one' if matches else 'No'} session has an id starting with {str(reference)!r}."
        )
    return matches[0]


def get_own_session(person: Person, session_id: UUID) -> Session:
    session = get_session(person, session_id)
    if session.owner_id != person.id:
        raise PermissionDenied("Only a session's owner can share or purge it.")
    return session


def get_thread(session: Session, thread_id: UUID | None = None) -> Thread:
    """The main thread by default. A session that only a hook has reported has an empty, unsaved one."""
    try:
        return session.threads.get(id=thread_id or session.main_thread_id)
    except Thread.DoesNotExist:
        if thread_id in (None, session.main_thread_id):
            return Thread(id=session.main_thread_id, session=session, kind="main")
        raise Http404("This session has no such thread.") from None
