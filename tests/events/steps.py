"""Messages as plain values, for the logic that needs no database."""

from uuid import UUID

from sessions_app.transcript import tools
from sessions_app.transcript.values import Entry, Kind, Status


def finished(entry, output="", exit_code=0):
    entry.output = output
    entry.tool.status = Status.FAILED if exit_code else Status.OK
    entry.tool.exit_code = exit_code
    return entry


def shell(command, output="", exit_code=0):
    return finished(tools.shell("", "Bash", command), output, exit_code)


def prompt(text):
    return Entry("", Kind.PROMPT, text)


def reply(text):
    return Entry("", Kind.REPLY, text)


def numbered(*entries):
    for index, entry in enumerate(entries, 1):
        entry.index, entry.id = index, UUID(int=index)
    return list(entries)
