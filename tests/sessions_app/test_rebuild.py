from datetime import UTC, datetime, timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import InternalError, ProgrammingError, transaction
from django.utils import timezone

from events_app.models import Event
from sessions_app.models import Message, Passage, Segment, Session, Thread
from tests.projections import local_sql, snapshot
from tests.readers.samples import WRITERS
from tests.transcripts.claude import Claude


def rebuild():
    call_command("rebuild", stdout=StringIO())


@pytest.fixture
def history(owner, teammate):
    """Sessions sent in pieces, with a fork, a rewind, a subagent, a rewritten file, and what people did."""
    main = Claude().prompt("Fix the totals").plan(Add_tax="in_progress").reply("Shall I round up?")
    session = owner.push(main, share=True)
    tail = main.tail
    owner.push(main.prompt("Yes").shell("pytest", "1 failed", exit_code=1).reply("It fails."))
    owner.push(
        main.rewind_to(tail).prompt("No").call("Task", {"prompt": "Look around", "description": "Look"})
    )
    owner.push(Claude(main.session_id, agent_id="a1").prompt("Look around").reply("Nothing here."))
    owner.push(main.result("Nothing here.").compact().reply("Which currency, https://example.com/eur?"))
    owner.push(main.fork().prompt("Try another way").reply("Done."))
    edited = Claude().prompt("First").reply("One.").prompt("Second").reply("Two.")
    teammate.push(edited)
    del edited.records[2:]
    teammate.push(edited, rewrite=True)
    owner.push(Claude(start=datetime.now(UTC) - timedelta(days=30)).prompt("Old").reply("Still there?"))
    for writer in WRITERS.values():
        teammate.push(writer().prompt("Hello").shell("ls", "a").reply("Is that all?"))

    base = f"/api/sessions/{session.id}"
    first, second, *_ = (each["id"] for each in owner.api.get(f"{base}/messages").json()["messages"])
    for message in (first, second):
        teammate.api.post(f"{base}/pins", {"messageId": message}, format="json")
    owner.api.delete(f"{base}/pins/{first}")
    teammate.api.put(f"{base}/seen", {"messageId": second}, format="json")
    item = teammate.api.get("/api/inbox-items?activeOnly=true").json()["items"][0]
    teammate.api.post(f"/api/inbox-items/{item['id']}/actions", {"action": "dismiss"}, format="json")
    return session


def test_a_rebuild_recreates_damaged_projections_and_adds_no_event(history, monkeypatch):
    before, events = snapshot(local_sql), Event.objects.count()
    assert all(before.values())
    Message.objects.filter(kind="reply").delete()
    Passage.objects.update(words=" wrong ")
    Thread.objects.update(tool_calls=99)
    Session.objects.update(title="Wrong", recorded_state="failed")
    later = timezone.now() + timedelta(days=400)
    monkeypatch.setattr(timezone, "now", lambda: later)
    rebuild()
    assert snapshot(local_sql) == before
    assert Event.objects.count() == events


def test_uploads_and_open_pages_carry_on_after_a_rebuild(owner):
    transcript = Claude()
    for number in range(4):
        session = owner.push(transcript.prompt(f"Step {number}").reply("Done."))
    revision = session.threads.get().revision
    rebuild()
    owner.push(transcript.prompt("One more"))
    assert session.threads.get().messages.get(index=9).revision > revision


def test_the_database_refuses_to_change_a_segment(owner):
    owner.push(Claude().prompt("Hello"))
    for change in (lambda: Segment.objects.update(data=b""), lambda: Segment.objects.all().delete()):
        with pytest.raises((InternalError, ProgrammingError), match="pgtrigger"), transaction.atomic():
            change()
