"""An owner shows a session, or all of theirs in a project, to the team."""

from django.db import transaction

from sessions_app import live
from sessions_app.models import Person, Session, SharedProject
from sessions_app.models.sessions import SessionQuerySet


@transaction.atomic
def share(session: Session, shared: bool, *, whole_project: bool = False) -> None:
    if whole_project and session.project_key:
        share_project(session.owner, session.project_key, shared)
    _set(Session.objects.filter(id=session.id), shared)


@transaction.atomic
def share_project(owner: Person, project_key: str, shared: bool) -> None:
    """Their past sessions in it now, and their future ones as they arrive."""
    if shared:
        SharedProject.objects.get_or_create(owner=owner, project_key=project_key)
    else:
        SharedProject.objects.filter(owner=owner, project_key=project_key).delete()
    _set(Session.objects.filter(owner=owner, project_key=project_key), shared)


def project_is_shared(session: Session) -> bool:
    return SharedProject.objects.filter(owner=session.owner_id, project_key=session.project_key).exists()


def _set(sessions: SessionQuerySet, shared: bool) -> None:
    ids = list(sessions.filter(purged_at=None).exclude(shared=shared).values_list("id", flat=True))
    Session.objects.filter(id__any=ids).update(shared=shared)
    # The whole team is told either way: it could see these just before, or can now.
    for topic in (live.Topic.SESSION, live.Topic.INBOX):
        live.announce(topic, [Session(id=id, shared=True) for id in ids])
