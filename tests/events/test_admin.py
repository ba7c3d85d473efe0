import pytest

from events_app.models import Event
from tests.events.ask import message_id, notify
from tests.transcripts.claude import Claude

LIST = "/admin/events_app/event/"


@pytest.fixture
def session(owner, teammate):
    teammate.push(Claude().prompt("Private").reply("Hidden from admins."))
    owner.push(Claude().prompt("Other").reply("Elsewhere."))
    return owner.push(
        Claude().prompt("Go").reply(notify(status="blocked", summary="No key", action="<b>Add</b>"))
    )


def listed(member, query):
    return [event.summary for event in member.browser.get(LIST + query).context["cl"].result_list]


@pytest.mark.parametrize(
    "query",
    [
        "?provenance__exact=notify",
        "?event_type=blocked",
        "?session__id__exact={}",
        "?q=no+KEY",
        "?q=session:{}",
    ],
)
def test_filters_and_search_narrow_the_list(owner, session, query):
    assert listed(owner, query.format(session.id)) == ["No key"]


def test_staff_see_only_what_they_may(owner, teammate, session):
    assert listed(owner, "?source_kind=worker&at__gte=2020-01-01+00:00:00%2B00:00") == [
        "No key",
        "Elsewhere.",
    ]
    assert b"Private" not in owner.browser.get(LIST).content
    hidden = Event.objects.get(session__owner=teammate.person)
    assert owner.browser.get(f"{LIST}{hidden.id}/change/").status_code != 200
    assert teammate.browser.get(LIST).status_code == 302


def test_an_event_can_be_read_but_not_changed(owner, session):
    url = f"{LIST}{session.events.get().id}"
    page = owner.browser.get(f"{url}/change/").content.decode()
    assert "&lt;b&gt;Add" in page
    assert f"/sessions/{session.id}?message={message_id(session, 2)}" in page
    assert [owner.browser.post(f"{url}/{action}/").status_code for action in ("change", "delete")] == [
        403,
        403,
    ]
