import pytest
from django.db import transaction

from config import limits
from events_app.exchanges import record_exchange
from events_app.models import Event, Item
from events_app.purge import purge
from sessions_app.models.append_only import allow_purge
from tests.events.ask import act, events, items, share
from tests.transcripts.claude import Claude


@pytest.fixture
def session(owner):
    claude = Claude().prompt("Read https://github.com/acme/shop/pull/7")
    for number in range(5):
        claude.reply(f"Étape {number} is 100% done.").prompt("Next")
    return owner.push(claude.reply("Shall I merge?"))


def test_pages_run_newest_first_and_share_a_capped_total(owner, session, monkeypatch):
    first = owner.api.get("/api/system-events?limit=4").json()
    second = owner.api.get(first["next"]).json()
    assert first["events"] + second["events"] == events(owner)[::-1]
    assert (first["total"], second["total"], second["next"]) == (7, 7, None)
    monkeypatch.setattr(limits, "MAX_EVENT_TOTAL", 5)
    assert owner.api.get("/api/system-events?limit=1").json()["total"] == 5


@pytest.mark.parametrize(("q", "count"), [("éTAPE 3", 1), ("%", 5), ("_", 0), ("SHOP#7", 1), ("pull/7", 1)])
def test_the_filter_matches_summaries_and_link_labels_as_plain_text(owner, session, q, count):
    assert len(events(owner, session, q=q)) == count


@pytest.mark.parametrize("query", ["tab=x", "afterId=-1", f"beforeId={10**30}", "q=%00", "sessionId=x"])
def test_a_bad_parameter_is_refused_by_name(owner, query):
    assert query.split("=")[0] in owner.api.get(f"/api/system-events?{query}").json()["error"]["fields"]


def test_events_follow_their_sessions_visibility(owner, teammate, session):
    assert events(teammate) == []
    assert teammate.api.get(f"/api/system-events?sessionId={session.id}").status_code == 404
    assert events(teammate, share(session)) == events(owner)


def test_an_exchange_is_seen_by_its_asker_alone(owner, teammate, session):
    for about in (None, share(session)):
        record_exchange(person=teammate.person, question="What is blocked?", payload={}, session=about)
    assert len(events(teammate, eventType="convo_turn")) == 2
    assert events(owner, eventType="convo_turn") == events(owner, session, eventType="convo_turn") == []


def test_a_purge_takes_the_sessions_events_and_the_exchanges_that_quote_it(owner, session):
    act(owner, items(owner)[0], "snooze")
    record_exchange(person=owner.person, question="Quoting", payload={}, quoted_session_ids=[session.id])
    kept = record_exchange(person=owner.person, question="Unrelated", payload={})
    with transaction.atomic():
        allow_purge()
        purge(session)
    assert (list(Event.objects.all()), Item.objects.count()) == ([kept], 0)
