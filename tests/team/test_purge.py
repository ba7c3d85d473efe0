import pytest

from catchup.hub.rebuild import rebuild_all
from sessions_app.models import Session
from sessions_app.protocol import Outcome
from tests.cast import Member
from tests.projections import everything_stored, local_sql, snapshot
from tests.readers.samples import WRITERS
from tests.transcripts.cctrace import Trace
from tests.transcripts.claude import Claude


def purge(member, session):
    assert member.api.delete(f"/api/sessions/{session.id}").status_code == 204


@pytest.mark.parametrize("writer", WRITERS.values(), ids=WRITERS)
def test_nothing_of_a_purged_session_stays_or_comes_back(owner, teammate, writer):
    transcript = writer().prompt("See https://example.com/zebra").shell("zebra", "zebra").reply("Zebra now?")
    session = owner.push(transcript, share=True)
    owner.push(Claude().prompt("Giraffe"))
    message = teammate.api.get(f"/api/sessions/{session.id}/messages").json()["messages"][0]["id"]
    teammate.api.post(f"/api/sessions/{session.id}/pins", {"messageId": message}, format="json")
    turn = {"question": "What of the zebra?", "answer": "Zebra", "relatedSessionId": session.id}
    assert teammate.api.post("/api/overseer/convo-turns", turn, format="json").status_code == 201
    purge(owner, session)

    for sender in (owner, Member.on_new_device(owner.person, "another")):
        sender.send(transcript.path, bytes(transcript.prompt("More zebra")), format=transcript.format)
    list(rebuild_all())
    stored = everything_stored(local_sql).lower()
    assert "zebra" not in stored and "giraffe" in stored
    assert owner.api.get(f"/api/sessions/{session.id}").status_code == 404
    assert Session.objects.get(id=session.id).purged_by == owner.person
    assert session.source_id in owner.browser.get("/sharing").text


def test_the_collector_is_told_to_stop_sending_the_file(owner):
    transcript = Claude().prompt("Hello")
    purge(owner, owner.push(transcript))
    assert owner.send(transcript.path, bytes(transcript.reply("Hi"))).outcome == Outcome.PURGED


def test_a_wire_trace_keeps_its_other_sessions(owner):
    first, second = Trace().prompt("Zebra").reply("Stripes"), Trace().prompt("Giraffe").reply("Spots")
    receipt = owner.send(first.path, bytes(first) + bytes(second), format=first.format)
    gone, kept = (Session.objects.get(id=id) for id in receipt.session_ids)
    messages = owner.api.get(f"/api/sessions/{kept.id}/messages").json()
    purge(owner, gone)
    assert "stripes" not in everything_stored(local_sql).lower()
    assert owner.api.get(f"/api/sessions/{kept.id}/messages").json() == messages
    exchange = f"/sessions/{kept.id}/messages/{messages['messages'][-1]['id']}/exchange"
    assert "Spots" in owner.browser.get(exchange).text


def test_a_fork_takes_over_the_history_of_its_purged_origin(owner):
    transcript = Claude().prompt("Start").reply("Started.")
    origin = owner.push(transcript.prompt("Go on").reply("Went on."))
    fork = owner.push(transcript.fork().prompt("Turn left").reply("Turned."))
    assert fork.origin == origin
    purge(owner, origin)
    detail = owner.api.get(f"/api/sessions/{fork.id}").json()
    assert (detail["originId"], detail["threads"][0]["counts"]["prompts"]) == (None, 3)
    before = snapshot(local_sql)
    list(rebuild_all())
    assert snapshot(local_sql) == before
