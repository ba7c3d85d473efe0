"""What the hub shows of a session, for tests that upload a transcript and look."""

from sessions_app.models import Message
from sessions_app.transcript import usage


def entries(session, thread=""):
    return list(
        Message.objects.filter(thread__session=session, thread__key=thread).order_by("index").entries()
    )


def story(session, thread=""):
    """Each message in a few words, in brackets if it is superseded."""
    lines = ((f"{each.kind}: {each.text}", each.superseded) for each in entries(session, thread))
    return [f"[{line}]" if superseded else line for line, superseded in lines]


def steps(session, thread=""):
    return [entry for entry in entries(session, thread) if entry.tool]


def spent(session, thread=""):
    return usage.total(session.threads.get(key=thread).tallies)
