import pytest
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from events_app import log
from events_app.models import Event
from events_app.values import Provenance, Record
from sessions_app.models import Session


def new_session(member, name="one"):
    session = Session.identified(owner_id=member.person.id, agent="claude", source_id=name)
    session.save()
    return session


def note(session, key):
    fields = {"provenance": Provenance.API, "at": timezone.now(), "summary": key}
    return Record(event_type="progress", idempotency_key=key, session_id=session.id, **fields)


def test_a_repeated_key_gets_no_id_even_in_one_batch(owner):
    session = new_session(owner)
    log.append([note(session, "old")])
    batch = [note(session, key) for key in ("b", "old", "a", "b")]
    log.append(batch)
    assert [bool(each.id) for each in batch] == [True, False, True, False]
    assert [each.as_record() for each in Event.objects.order_by("id")[1:]] == [batch[0], batch[2]]


@pytest.mark.parametrize(
    "statement", ["UPDATE events_app_event SET summary = ''", "DELETE FROM events_app_event"]
)
def test_postgresql_refuses_to_change_an_event(owner, statement):
    log.append([note(new_session(owner), "kept")])
    with pytest.raises(DatabaseError, match="Cannot"), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(statement)
    assert Event.objects.get().summary == "kept"
