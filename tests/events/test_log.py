import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from events_app import log
from events_app.models import Event
from events_app.values import Provenance, Record
from sessions_app.models import Session
from tests.events import ask
from tests.transcripts.claude import Claude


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


def race(*jobs):
    """Each in its own thread and connection, all starting together."""
    start = threading.Barrier(len(jobs))

    def run(job):
        try:
            start.wait()
            return job()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(run, jobs))


@pytest.mark.django_db(transaction=True)
def test_racing_duplicates_give_one_event(owner):
    claude = Claude()
    responses = race(*[lambda: ask.post(owner, claude, "blocked", idempotencyKey="once")] * 6)
    assert sorted(each.status_code for each in responses) == [200] * 5 + [201]
    [event_id] = {each.json()["event"]["id"] for each in responses}
    assert [item["sourceEventIds"] for item in ask.items(owner)] == [[event_id]]


@pytest.mark.django_db(transaction=True)
def test_racing_pins_give_one_event(owner):
    session = owner.push(Claude().prompt("Go"))
    message = ask.message_id(session, 1)
    responses = race(*[lambda: ask.pin(owner, session, message)] * 6)
    assert {each.json()["event"]["id"] for each in responses} == {Event.objects.get().id}


@pytest.mark.django_db(transaction=True)
def test_a_follower_misses_nothing_while_writers_commit_out_of_step(owner):
    session, finished = new_session(owner), []

    def write(name, delay):
        for number in range(15):
            with transaction.atomic(), connection.cursor() as cursor:
                log.append([note(session, f"{name}{number}")])
                cursor.execute("SELECT pg_sleep(%s)", [delay])
        finished.append(name)

    def follow():
        seen = [0]
        while True:
            was_last = len(finished) == 3
            seen += [event["id"] for event in ask.events(owner, afterId=seen[-1])]
            if was_last:
                return seen[1:]

    *_, seen = race(lambda: write("a", 0.03), lambda: write("b", 0.01), lambda: write("c", 0), follow)
    assert len(seen) == 45
    assert seen == sorted(Event.objects.values_list("id", flat=True))
