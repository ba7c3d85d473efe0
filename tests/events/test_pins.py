from uuid import uuid4

from tests.events.ask import events, message_id, notify, pin, pins, share, unpin
from tests.transcripts.claude import Claude


def test_pinning_and_unpinning_only_ever_append(owner):
    session = owner.push(Claude().prompt("Go").reply("Keep this." + notify(status="done")))
    message = message_id(session, 2)
    key = f"session:{session.id}:message:{message}:operator_pin"
    first = pin(owner, session, message)
    event = first.json()["event"]
    assert (first.status_code, event["idempotencyKey"], event["summary"]) == (201, key, "Keep this.")
    assert pin(owner, session, message, summary="Again").json()["event"] == event
    assert [unpin(owner, session, message).status_code for _ in range(2)] == [204, 404]
    assert (
        pins(owner, session) == events(owner, tab="pinned") == events(owner, eventType="operator_pin") == []
    )
    second = pin(owner, session, message, summary="My words").json()["event"]
    assert (second["idempotencyKey"], second["summary"]) == (f"{key}:2", "My words")
    assert pins(owner, session) == events(owner, eventType="operator_pin") == [second]
    assert events(owner, eventType="operator_pin", includeRetracted=True) == [event, second]
    assert [each["eventType"] for each in events(owner)[1:]] == [
        "operator_pin",
        "operator_unpin",
        "operator_pin",
    ]


def test_pins_are_shared_by_those_who_see_the_session(owner, teammate):
    session = owner.push(Claude().prompt("Go"))
    message = message_id(session, 1)
    assert pin(teammate, session, message).status_code == 404
    pin(teammate, share(session), message)
    assert [each["actor"] for each in pins(owner, session)] == ["teammate"]


def test_only_a_message_of_that_session_can_be_pinned(owner, teammate):
    mine, theirs = owner.push(Claude().prompt("Mine")), teammate.push(Claude().prompt("Theirs"))
    assert pin(owner, mine, message_id(theirs, 1)).status_code == pin(owner, mine, uuid4()).status_code == 404


def test_a_pin_survives_a_rewind_and_a_compaction(owner):
    claude = Claude().prompt("Go").reply("Begun.")
    fork_point = claude.tail
    session = owner.push(claude.prompt("Wrong way").reply("Gone."))
    event = pin(owner, session, message_id(session, 4)).json()["event"]
    owner.push(claude.rewind_to(fork_point).prompt("Right way").reply("Here.").compact())
    assert pins(owner, session) == [event]
    assert event["messageId"] == message_id(session, 4)
