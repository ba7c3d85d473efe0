"""Reading and opening summaries, with no worker."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from sessions_app.models import Session
from summaries_app import viewers
from summaries_app.models import Chunk, Fold, Viewer
from tests.summaries.planted import long_session
from tests.transcripts.claude import Claude


def test_with_no_viewer_nothing_is_queued_or_sent(owner, reader, model):
    tab = reader(Claude().prompt("Start").shell("ls").reply("Done."))
    owner.browser.get(f"/sessions/{tab.session_id}/summary")
    viewers.sweep()
    summary = tab.get()
    assert (summary["status"], summary["ledger"], summary["hint"]) == (
        "behind",
        None,
        "2 messages to catch up on",
    )
    assert (Fold.objects.count(), model.calls) == (0, [])


def test_with_no_model_the_facts_are_the_summary(owner, reader):
    tab = reader(Claude().prompt("Start").edit("/srv/shop/<b>cart.py").reply("Done."))
    summary = tab.open()
    assert (summary["status"], summary["error"]) == ("no_model", None)
    assert not Chunk.objects.exists()
    page = owner.browser.get(f"/sessions/{tab.session_id}/summary").text
    assert "Facts only" in page
    assert "Choose a model" in page
    assert ">&lt;b&gt;cart.py<" in page


def test_an_unusable_setting_fails_by_name(reader, monkeypatch):
    monkeypatch.setenv("CATCHUP_MODEL_BACKEND", "oracle")
    summary = reader(long_session(1)).open()
    assert summary["status"] == "failed"
    assert "CATCHUP_MODEL_BACKEND" in summary["error"]


def test_a_session_with_nothing_readable_is_unavailable(owner, model):
    session = Session.identified(owner_id=owner.person.id, agent="claude", source_id="only-a-hook")
    session.save()
    assert owner.api.put(f"/api/sessions/{session.id}/summary/viewers/tab").json()["status"] == "unavailable"


def test_a_private_summary_is_a_404_and_nobody_can_end_anothers_lease(reader, model, teammate):
    tab = reader(long_session(1))
    tab.open()
    lease = f"{tab.url}/viewers/tab"
    api = teammate.api
    refused = [api.get(tab.url), api.put(lease), api.delete(lease), api.post(f"{tab.url}/rewrite")]
    refused.append(teammate.browser.get(f"/sessions/{tab.session_id}/summary"))
    assert {response.status_code for response in refused} == {404}

    Session.objects.update(shared=True)
    assert api.delete(lease).status_code == 204
    assert Viewer.objects.count() == 1


@pytest.mark.parametrize(
    ("path", "body", "named"),
    [("a%00b", {}, "viewerId"), ("x" * 201, {}, "viewerId"), ("tab", {"model": "forbidden"}, "model")],
    ids=["nul", "long", "override"],
)
def test_a_bad_opening_is_refused_by_name(owner, reader, model, path, body, named):
    response = owner.api.put(f"{reader(long_session(1)).url}/viewers/{path}", body, format="json")
    assert (response.status_code, list(response.json()["error"]["fields"])) == (400, [named])
    assert not Viewer.objects.exists()


def test_opening_a_thread_ten_times_as_long_takes_the_same_queries_and_cuts_only_one_wave(reader, model):
    counts = []
    for tab in [reader(long_session(chunks)) for chunks in (5, 5, 50)]:
        with CaptureQueriesContext(connection) as queries:
            tab.open()
        counts.append(len(queries))
    assert counts[1] == counts[2]
    assert Chunk.objects.count() == 3 * 4


def test_reading_a_summary_and_an_idle_sweep_take_few_queries(reader, model, django_assert_max_num_queries):
    tab = reader(long_session(3))
    with django_assert_max_num_queries(14):
        tab.get()
    with django_assert_max_num_queries(1):
        viewers.sweep()
