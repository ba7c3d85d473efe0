"""However a file is split into uploads, it reads the same."""

import re
from copy import deepcopy
from uuid import uuid4

import msgspec
import pytest
from django.db.models import F
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from sessions_app.models import Thread
from sessions_app.readers import READERS
from sessions_app.transcript.findings import Findings
from sessions_app.transcript.records import read_lines
from tests.cast import Member
from tests.readers.reading import read
from tests.readers.samples import WRITERS, chat
from tests.readers.shown import entries, spent

WORDS = st.sampled_from(["yes", "pytest", "See https://example.com/a"])
STEPS = st.one_of(
    st.tuples(st.sampled_from(["prompt", "reply", "shell", "edit", "api_error", "compact"]), WORDS),
    st.tuples(st.sampled_from(["chat", "rewind_to", "plan", "fail"]), st.integers(0, 25)),
)
SCRIPTS = st.lists(STEPS, min_size=3, max_size=12)


def play(transcript, script, opens=True):
    tails = []
    for step, argument in [("prompt", "Start"), ("reply", "Started.")] * opens + script:
        if step == "chat":
            chat(transcript, argument)
        elif step == "fail":
            transcript.shell("pytest", "1 failed", exit_code=1)
        elif step == "plan":
            getattr(transcript, "plan", dict)(**{f"step_{argument}": "pending"})
        elif step != "rewind_to":
            getattr(transcript, step)(argument)
        elif hasattr(transcript, step) and len(tails) > 1:
            del tails[1 + argument % (len(tails) - 1) :]
            transcript.rewind_to(tails[-1])
        tails.append(getattr(transcript, "tail", None))
    return transcript


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=15)
@given(script=SCRIPTS, cuts=st.lists(st.integers(0, 500), min_size=1))
def test_any_session_reads_in_pieces_as_it_does_whole(name, script, cuts):
    transcript = play(WRITERS[name](), script)
    whole, pieces = (
        read(transcript.format, bytes(transcript), each, path=transcript.path) for each in ((), cuts)
    )
    assert whole.entries()[0].text == "Start"
    assert pieces.everything == whole.everything


def stored(member):
    """All that the hub holds of a member's one session, less the ids, which derive from the member."""
    threads = Thread.objects.filter(session__owner=member.person)
    thread = threads.get(id=F("session__main_thread_id"))
    messages = [replace(entry, id=None) for entry in entries(thread.session)]
    for entry in messages:
        entry.detail.exchange = bool(entry.detail.exchange)
    facts = re.sub(rb'"messageId":"[^"]+"', b"", msgspec.json.encode(thread.facts))
    counts = (thread.prompts, thread.tool_calls, thread.compactions, thread.superseded)
    return messages, facts, counts, spent(thread.session), thread.session.title, threads.count()


@pytest.mark.django_db
@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=6, phases=[Phase.generate])
@given(
    script=SCRIPTS,
    kept=st.integers(0, 100),
    sequel=st.lists(STEPS, max_size=3),
    cuts=st.lists(st.tuples(st.integers(1, 999), st.booleans()), min_size=1, max_size=4),
)
def test_the_hub_holds_the_same_however_a_file_and_its_rewrite_are_cut(name, script, kept, sequel, cuts):
    cut = kept % (len(script) + 1)
    transcript = play(WRITERS[name](), script[:cut])
    rewritten = play(deepcopy(transcript), sequel, opens=False)
    versions = [bytes(play(transcript, script[cut:], opens=False)), bytes(rewritten)]
    whole, pieces = (Member.named(uuid4().hex) for _ in range(2))
    for data in versions:
        whole.send(transcript.path, data, format=transcript.format, rewrite=True)
        ends = [(len(data) * share // 1000, at_end) for share, at_end in sorted(cuts)] + [(len(data), True)]
        for number, (end, at_end) in enumerate(ends):
            pieces.send(
                transcript.path, data[:end], format=transcript.format, rewrite=not number, at_end=at_end
            )
        assert stored(pieces) == stored(whole)


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "cctrace"])
def test_what_a_reader_remembers_does_not_grow_with_the_file(name):
    def remembered(turns):
        transcript = chat(WRITERS[name](), turns)
        reader = READERS[transcript.format](path=transcript.path)
        read_lines(reader, (("", line) for line in bytes(transcript).splitlines()), Findings())
        reader.forget()
        return len(msgspec.msgpack.encode(reader))

    assert remembered(1000) < 1.1 * remembered(100)
