"""Workers in processes of their own, which start late and get killed."""

from django.utils import timezone

from sessions_app import live
from summaries_app import folding
from summaries_app.models import Chunk, Viewer
from tests.summaries.planted import answer, long_session


def test_lost_messages_and_a_killed_workers_chunk_are_recovered_by_the_sweeper(start_worker, reader, model):
    tab = reader(long_session(1))
    first = start_worker()
    model.script(answer(hold=True))
    tab.open()
    model.wait_for(1)
    first.kill()
    other = reader(long_session(1))
    other.open()
    live.client().flushall()

    Viewer.objects.update(expires_at=timezone.now() + 100 * folding.CLAIM)
    start_worker()
    assert tab.until(lambda summary: other.open() and summary["status"] == "ready")["ledger"]["now"]
    assert other.settled()["status"] == "ready"
    assert len(model.calls) == 3


def test_queued_chunks_are_revoked_when_the_last_viewer_leaves(transactional_db, reader, model):
    tab = reader(long_session(6))
    tab.open()
    queued = list(Chunk.objects.filter(state="queued").values_list("id", flat=True))
    assert len(queued) == 4
    tab.leave()
    assert set(Chunk.objects.values_list("state", flat=True)) == {"waiting"}
    # A worker that took its message before the revocation still makes no call.
    for chunk_id in queued:
        folding.fold_chunk(chunk_id)
    assert model.calls == []


def test_a_message_delivered_twice_makes_one_call(transactional_db, reader, model):
    reader(long_session(1)).open()
    for _ in range(2):
        folding.fold_chunk(Chunk.objects.get().id)
    assert len(model.calls) == 1
