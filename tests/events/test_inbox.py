from datetime import UTC, datetime, timedelta

from django.utils import timezone

from tests.events.ask import act, categories, events, items, notify, post, share, state
from tests.transcripts.claude import Claude


def ending(status, minutes_ago=5):
    claude = Claude(start=datetime.now(UTC) - timedelta(minutes=minutes_ago))
    return claude.prompt("Go").reply(notify(status=status, summary=f"{status} {minutes_ago}"))


def test_items_come_by_priority_then_age_and_say_why(owner, django_assert_num_queries):
    for transcript in (ending("failed", 90), ending("blocked", 5), ending("blocked", 60)):
        owner.push(transcript)
    with django_assert_num_queries(2):
        listed = items(owner)
    assert [item["summary"] for item in listed] == ["blocked 60", "blocked 5", "failed 90"]
    assert "status line" in listed[0]["reasonForPriority"]
    first = owner.api.get("/api/inbox-items?limit=2").json()
    assert (first["total"], first["items"] + owner.api.get(first["next"]).json()["items"]) == (3, listed)


def test_finishing_and_reopening_are_events_and_the_state_follows(owner):
    session = owner.push(ending("blocked"))
    [item] = items(owner)
    statuses = [act(owner, item, each).json()["item"]["status"] for each in ("open", "done", "done", "open")]
    assert (statuses, items(owner), state(session)) == (["opened", "done", "done", "done"], [], "done")
    act(owner, item, "reopen")
    assert (items(owner), state(session)) == ([item], "needs_you")
    assert len(events(owner, eventType="inbox_action")) == 3


def test_a_snoozed_item_wakes_on_time(owner, monkeypatch):
    owner.push(ending("blocked"))
    [item] = items(owner)
    until = timezone.now() + timedelta(hours=2)
    assert act(owner, item, "snooze", snoozedUntil="2020-01-01T00:00:00Z").status_code == 400
    assert (
        act(owner, item, "snooze", snoozedUntil=until.timestamp() * 1000).json()["item"]["status"]
        == "snoozed"
    )
    assert items(owner) == []
    monkeypatch.setattr(timezone, "now", lambda: until + timedelta(seconds=1))
    assert items(owner) == [item]


def test_only_something_as_urgent_breaks_a_snooze(owner):
    claude = ending("needs_decision")
    owner.push(claude)
    act(owner, items(owner)[0], "snooze")
    post(owner, claude, "needs_review")
    assert items(owner) == []
    post(owner, claude, "blocked")
    assert categories(owner) == ["BLOCKED"]


def test_news_after_a_dismissal_is_a_new_item_and_the_old_one_cannot_come_back(owner):
    claude = ending("blocked")
    owner.push(claude)
    [old] = items(owner)
    act(owner, old, "dismiss")
    post(owner, claude, "needs_review")
    assert act(owner, old, "reopen").status_code == 409
    assert categories(owner) == ["REVIEW"]


def test_actions_are_per_person(owner, teammate):
    session = owner.push(ending("blocked"))
    [item] = items(owner)
    assert (items(teammate, scope="team"), act(teammate, item, "done").status_code) == ([], 404)
    share(session)
    assert (items(teammate), items(teammate, scope="team")) == ([], [item])
    act(teammate, item, "dismiss")
    assert (items(teammate, scope="team"), items(owner), state(session)) == ([], [item], "needs_you")
    assert events(owner, eventType="inbox_action") == []


def test_a_bulk_action_takes_only_the_items_that_the_caller_sees(owner, teammate):
    for member in (owner, owner, teammate):
        member.push(ending("failed"))
    ids = [item["id"] for item in items(owner) + items(teammate)]
    response = owner.api.post("/api/inbox-items/actions", {"ids": ids, "action": "done"}, format="json")
    assert [item["status"] for item in response.json()["items"]] == ["done", "done"]
    assert (items(owner), categories(teammate)) == ([], ["ERROR"])
    assert act(owner, {"id": 10**30}, "done").status_code == 404
