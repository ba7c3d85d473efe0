"""A stand-in's behaviour: it reports each sentence such as "BLOCKER: the disk is full." that it finds."""

import re

from sessions_app.transcript import tools
from sessions_app.transcript.ids import derive
from sessions_app.transcript.values import Detail, Entry, Kind, Status
from summaries_app.ledger import lines
from tests.standin import Answer
from tests.transcripts.claude import Claude

EMPTY = {"goal": None, "now": None, "plan": [], "done": [], "blockers": [], "decisions": [], "timeline": []}
SECTIONS = {"PLAN": "plan", "DONE": "done", "BLOCKER": "blockers", "DECISION": "decisions"}
MARKED = re.compile(r"\b(GOAL|NOW|PLAN|DONE|BLOCKER|DECISION|STEP): ([^.\n]+)\.")
CHUNK_CHARS = 4000


def extract(text):
    reply = {**EMPTY}
    for marker, said in MARKED.findall(text):
        item = {"text": said, "quote": f"{marker}: {said}", "message": None}
        if marker in ("GOAL", "NOW"):
            reply[marker.lower()] = item
        elif marker == "STEP":
            reply["now"] = item
            reply["timeline"] = [*reply["timeline"], {**item, "kind": "work"}]
        else:
            reply[SECTIONS[marker]] = [*reply[SECTIONS[marker]], item]
    return reply


def answer(**fields):
    return lambda call: Answer(extract(call.text), **fields)


def steps(call):
    return [said for marker, said in MARKED.findall(call.text) if marker == "STEP"]


def add_chunks(transcript, *replies):
    """A turn for each reply, long enough to be a chunk of its own."""
    for reply in replies:
        transcript.prompt("Go on. " * (CHUNK_CHARS // 8)).reply(reply)
    return transcript


def long_session(chunks):
    return add_chunks(Claude(), *(f"STEP: step {number}." for number in range(1, chunks + 1)))


def numbered(*entries):
    for index, entry in enumerate(entries, 1):
        entry.index, entry.id = index, derive(entry.id, str(index))
    return list(entries)


def prompt(text, **fields):
    return Entry("", Kind.PROMPT, text, **fields)


def reply(text, ends_turn=None, **fields):
    return Entry("", Kind.REPLY, text, detail=Detail(ends_turn=ends_turn), **fields)


def finished(step, output="", status=Status.OK):
    step.output, step.tool.status = output, status
    return step


def shell(command, output="", status=Status.OK):
    return finished(tools.shell("", "Bash", command), output, status)


def lines_of(*entries, cwd=""):
    return list(lines.newest_first(reversed(numbered(*entries)), cwd))[::-1]
