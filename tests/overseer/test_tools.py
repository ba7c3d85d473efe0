import json

import pytest

from events_app.models import Event, Item
from sessions_app.models import Session

ABOUT_A_SESSION = [
    *("query_events", "query_inbox", "get_session_state"),
    *("get_session_recent_output", "get_worker_health", "explain_priority"),
]


def post(member, tool, **arguments):
    return member.api.post(f"/api/overseer/tools/{tool}", arguments, format="json")


def run(member, tool, **arguments):
    response = post(member, tool, **arguments)
    assert response.status_code == 200, response.content
    return response.json()


def titles(result):
    return [worker["title"] for worker in result["workers"]]


def test_the_identity_lists_eight_tools_with_their_schemas(owner):
    identity = owner.api.get("/api/overseer/identity").json()
    tools = {tool["name"]: tool for tool in identity["tools"]}
    assert set(tools) == {*ABOUT_A_SESSION, "list_active_workers", "search_peers"}
    assert tools["get_worker_health"]["inputSchema"]["required"] == ["sessionId"]
    assert all(tool["description"] and tool["inputSchema"]["type"] == "object" for tool in tools.values())


@pytest.mark.parametrize("tool", ABOUT_A_SESSION)
def test_a_tool_reads_a_session_only_once_it_is_shared_and_writes_nothing(tool, owner, fleet):
    assert post(owner, tool, sessionId=str(fleet.private.id)).status_code == 404
    Session.objects.filter(id=fleet.private.id).update(shared=True)
    before = Event.objects.count()
    assert "Who should sign it?" in json.dumps(run(owner, tool, sessionId=str(fleet.private.id)[:8]))
    assert Event.objects.count() == before


def test_no_list_holds_another_persons_private_session(owner, fleet):
    found = [
        run(owner, "query_events"),
        run(owner, "query_inbox", scope="team", activeOnly=False),
        run(owner, "list_active_workers"),
        run(owner, "search_peers", query=""),
        run(owner, "search_peers", query=fleet.private.source_id),
    ]
    assert str(fleet.private.id) not in json.dumps(found)
    assert (
        post(owner, "explain_priority", itemId=Item.objects.get(session=fleet.private).id).status_code == 404
    )


def test_the_inbox_comes_most_urgent_first_and_each_place_is_explained(owner, fleet):
    first, second = run(owner, "query_inbox")["items"]
    assert (first["category"], second["category"]) == ("BLOCKED", "QUESTION")
    assert run(owner, "query_inbox", limit=1)["more"]
    explained = run(owner, "explain_priority", itemId=second["id"])
    assert explained["rank"] == 2
    assert "QUESTION, priority 30" in explained["explanation"]
    assert [event["id"] for event in explained["events"]] == second["sourceEventIds"]


def test_events_are_filtered_by_type_and_text(owner, fleet):
    [event] = run(owner, "query_events", eventType="blocked", query="STAGING")["events"]
    assert event["relatedSessionId"] == str(fleet.blocked.id)


def test_health_sets_what_was_reported_beside_what_was_observed(owner, fleet):
    blocked, working = (
        run(owner, "get_worker_health", sessionId=str(s.id)) for s in (fleet.blocked, fleet.working)
    )
    assert (blocked["reportedState"], blocked["observedState"]) == ("blocked", "needs_you")
    assert (working["reportedState"], working["observedState"]) == (None, "working")
    assert "make deploy" in working["evidence"][0]["text"]


def test_a_sessions_state_and_output_come_from_its_tool_calls(owner, fleet):
    state = run(owner, "get_session_state", sessionId=str(fleet.working.id))
    assert state["lastTest"]["failed"]
    assert "totals.py" in state["filesChanged"][0]["text"]
    failed, running = run(owner, "get_session_recent_output", sessionId=str(fleet.working.id), limit=2)[
        "messages"
    ]
    assert "test_rounding" in failed["failure"]
    assert running["toolStatus"] == "running"


def test_workers_are_listed_in_one_query_and_found_by_title_project_or_id(
    owner, fleet, django_assert_max_num_queries
):
    with django_assert_max_num_queries(2):  # and one for the token
        assert len(titles(run(owner, "list_active_workers"))) == 3
    assert titles(run(owner, "list_active_workers", state="done")) == ["Rename the module"]
    for query in ("TOTALS invoice", "billing", str(fleet.working.id)[:8], fleet.working.source_id):
        assert titles(run(owner, "search_peers", query=query)) == ["Fix the invoice totals"]


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("get_session_state", {}, "sessionId"),
        ("search_peers", {"query": "a\0"}, "query"),
        ("query_events", {"beforeId": 10**30}, "beforeId"),
        ("query_inbox", {"sesion": "x"}, "sesion"),
        ("explain_priority", {}, "itemId"),
    ],
)
def test_bad_arguments_are_named(owner, tool, arguments, cause):
    response = post(owner, tool, **arguments)
    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]


def test_a_tool_needs_no_body_and_an_unknown_one_is_not_found(owner):
    assert owner.api.post("/api/overseer/tools/query_inbox").json() == {"items": [], "more": False}
    assert post(owner, "delete_session").status_code == 404
