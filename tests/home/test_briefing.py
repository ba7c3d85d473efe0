from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from catchup.hub.home import views
from catchup.hub.home.models import Snooze
from events_app.models import Item
from sessions_app.models import Device, Session
from sessions_app.protocol import Report
from tests.cast import Member
from tests.home.pages import asking, begun, finished, groups, running

MONTH = 30 * 24 * 60


def mark_seen(member, *sessions, **more):
    shown = [{"sessionId": str(each.id), "through": each.message_count} for each in sessions]
    response = member.api.post("/api/briefing/seen", {"shown": shown, **more}, format="json")
    assert response.status_code == 204, response.content


def snooze(member, session):
    return member.api.post("/api/briefing/snoozes", {"sessionId": str(session.id)}, format="json")


def test_needs_you_is_ordered_by_urgency_with_stale_sessions_last(owner):
    owner.push(running("stuck", minutes_ago=600))
    owner.push(begun("broken", minutes_ago=90).api_error())
    owner.push(asking("newer question"))
    owner.push(asking("older question", minutes_ago=2880))
    assert groups(owner) == {"needs-you": ["older question", "newer question", "broken", "stuck"]}
    attention = owner.api.get("/api/briefing/attention").json()
    assert (attention["needsYou"], attention["inbox"]) == (4, 3)


def test_old_history_is_neither_news_nor_a_need(owner):
    for story in (asking, finished, running):
        owner.push(story(story.__name__, minutes_ago=MONTH))
    assert list(groups(owner)) == ["rest"]


def test_a_teammates_shared_session_is_news_but_never_needs_you(owner, teammate):
    teammate.push(asking("shared"), share=True)
    teammate.push(asking("private"))
    assert groups(owner) == {"changed": ["shared"]}
    assert groups(owner, "?scope=mine") == {}
    assert owner.api.get("/api/briefing/attention").json() == {"needsYou": 0, "inbox": 0, "newest": []}


def test_a_row_quotes_the_latest_thing_and_links_its_message(owner):
    session = owner.push(asking("pick a database"))
    page = owner.browser.get("/").text
    assert "Should I use Postgres or SQLite?" in page
    assert f"?message={session.headline_message_id}" in page


def test_filters_narrow_every_group(owner):
    owner.push(asking("in shop"))
    owner.push(finished("in blog", cwd="/srv/blog"))
    assert groups(owner, "?project=blog") == {"changed": ["in blog"]}
    assert groups(owner, "?state=needs_you") == {"needs-you": ["in shop"]}
    assert groups(owner, "?agent=codex") == {}


@pytest.mark.parametrize("query", ["state=asleep", "project=%00", "page=" + "9" * 30, "group=x"])
def test_a_bad_filter_is_named_and_ignored(owner, query):
    owner.push(finished("kept"))
    page = owner.browser.get(f"/?{query}").text
    assert f"<code>{query.split('=')[0]}</code> was ignored" in page
    assert "kept" in page


def test_marking_seen_leaves_what_arrived_after_the_page_was_drawn(owner):
    transcript = finished("report")
    shown = owner.push(transcript)
    owner.push(transcript.reply("And a chart."))
    mark_seen(owner, shown, until=shown.last_activity_at)
    assert Session.objects.with_unread(owner.person).get().unread == 1


def test_mark_all_seen_reaches_past_the_page_but_keeps_to_the_filters_and_leaves_questions(owner):
    for transcript in (finished("report"), asking("question"), running("stuck", minutes_ago=60)):
        owner.push(transcript)
    owner.push(finished("elsewhere", cwd="/srv/blog"))
    mark_seen(owner, until=timezone.now(), filters="project=shop")
    assert groups(owner) == {"needs-you": ["question"], "changed": ["elsewhere"], "rest": ["report", "stuck"]}


def test_nobody_can_mark_or_snooze_a_session_that_they_may_not_see(owner, teammate):
    session = owner.push(finished("private"))
    mark_seen(teammate, session, until=timezone.now())
    assert not session.cursors.exists()
    assert snooze(teammate, session).status_code == 404
    assert teammate.browser.get(f"/catch-up/{session.id}").status_code == 404


def test_a_snoozed_session_comes_back_when_its_time_is_up(owner):
    snooze(owner, owner.push(finished("report")))
    assert groups(owner) == {"rest": ["report"]}
    Snooze.objects.update(until=timezone.now())
    assert groups(owner) == {"changed": ["report"]}


def test_snoozing_a_session_snoozes_its_item_but_not_a_later_one(owner):
    transcript = asking("question")
    snooze(owner, owner.push(transcript))
    assert groups(owner) == {"rest": ["question"]}
    assert Item.objects.inbox_of(owner.person).get().status == "snoozed"
    owner.push(transcript.prompt("Postgres").reply("Which version should I install?"))
    assert groups(owner) == {"needs-you": ["question"]}


def test_catching_up_takes_needs_then_results_then_work_and_skips_what_was_seen(owner):
    for transcript in (running("working"), finished("report"), asking("question")):
        owner.push(transcript)
    mark_seen(owner, owner.push(asking("seen question")), owner.push(finished("seen report")))
    queue = owner.browser.get("/catch-up").context["queue"]
    assert [session.title for session in queue] == ["question", "report", "working"]


def test_a_long_group_is_cut_short_and_pages_by_itself(owner, monkeypatch):
    monkeypatch.setattr(views, "ROWS_AT_A_GLANCE", 2)
    monkeypatch.setattr(views, "ROWS_OF_ONE_GROUP", 3)
    for age in range(1, 6):
        owner.push(finished(f"report {age}", minutes_ago=age))
    assert groups(owner) == {"changed": ["report 1", "report 2"]}
    assert 'href="?group=changed"' in owner.browser.get("/").text
    assert groups(owner, "?group=changed&page=2") == {"changed": ["report 4", "report 5"]}


@pytest.mark.parametrize("path", ["/", "/inbox", "/catch-up", "/search?q=report", "/api/briefing/attention"])
def test_more_sessions_take_no_more_queries(owner, path):
    browser, counts = owner.browser, []
    for copies in (1, 3):
        for story in (asking, finished, running) * copies:
            owner.push(story("report"))
        with CaptureQueriesContext(connection) as queries:
            assert browser.get(path).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1] <= 10


def test_only_live_sessions_editing_one_file_on_one_machine_are_flagged(owner):
    def editing(title, checkout="/srv/shop", **options):
        return begun(title, cwd=checkout, **options).edit(f"{checkout}/cart.py")

    owner.push(editing("first"))
    owner.push(editing("in a worktree", "/srv/shop-2"))
    owner.push(editing("long ago", minutes_ago=90))
    owner.push(editing("over").reply("The cart is fixed."))
    Member.on_new_device(owner.person, "server").push(editing("on another machine"))
    assert "Same file" not in owner.browser.get("/").text

    owner.push(editing("second"))
    page = owner.browser.get("/").text
    assert page.count("Same file") == 2
    assert "/srv/shop/cart.py is also edited by “first”" in page


def test_the_first_run_says_where_it_looked_and_what_is_missing(owner):
    report = Report(hostname="laptop", watching=True, folders=["/agents/claude/projects"])
    Device.objects.update(report=report, last_contact_at=timezone.now())
    page = owner.browser.get("/").text
    assert all(text in page for text in ("/agents/claude/projects", "catchup push PATH", "has no hooks"))
    assert "gone quiet" not in page


def test_a_session_says_when_its_machine_has_gone_quiet(owner):
    owner.push(running("working"))
    report = Report(hostname="laptop", watching=True, hooks=["claude"])
    Device.objects.update(report=report, last_contact_at=timezone.now() - timedelta(minutes=20))
    page = owner.browser.get("/").text
    assert "Gone quiet:" in page
    assert "has gone quiet. Its last contact" in page
    assert "has no hooks" not in page
