"""Looks at each thing that the client depends on, and names the fix for what is wrong."""

import os
import shlex
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from catchup.client import exclusions, hooks, login, service, spool
from catchup.client.collector import discovery, opening
from catchup.client.collector.receipts import Positions
from catchup.client.collector.source import Source, key_of
from catchup.client.collector.stamps import Shape
from catchup.client.connection import Connection
from catchup.client.errors import Failure, NotSignedIn, Refused, Unreachable
from catchup.client.terminal import count

TIMEOUT_SECONDS = 10
MAX_FILES_NAMED = 10
# A running collector has sent a change long before this.
SETTLED_SECONDS = 10


class Finding(NamedTuple):
    check: str
    level: Literal["ok", "note", "problem"]
    detail: str
    fix: str = ""


def examine() -> Iterator[Finding]:
    positions = None
    try:
        connection = Connection(login.current(), TIMEOUT_SECONDS)
        positions = Positions.fetch(connection)
    except NotSignedIn as failure:
        yield Finding("token", "problem", str(failure))
    except Unreachable as failure:
        fix = "Start it with `catchup serve`, or check the address and any tunnel to it."
        yield Finding("hub", "problem", str(failure), fix)
    except Failure as failure:
        yield Finding("hub", "problem", str(failure))
    else:
        yield Finding("token", "ok", f"{connection.login.url} accepts it.")
        yield _health(connection)
    yield from _transcripts(positions)
    yield from _hooks()
    yield from _services()
    if rules := exclusions.load():
        yield Finding("exclusions", "ok", ", ".join(rules))


def _health(connection: Connection) -> Finding:
    try:
        connection.request("GET", "/healthz")
    except (Refused, Unreachable) as failure:
        return Finding("hub", "problem", str(failure), "Read the hub's log, and restart what is down.")
    return Finding("hub", "ok", "Its database, Redis and a worker answer.")


def _transcripts(positions: Positions | None) -> Iterator[Finding]:
    roots, errors = discovery.agent_roots(), list[str]()
    found = behind = 0

    def note(error: OSError) -> None:
        errors.append(f"{error.filename}: {opening.cause_of(error)}")

    for root in filter(lambda root: Path(root.path).is_dir(), roots):
        before = found
        for path in discovery.walk(root.path, note):
            if not (readers := root.readers_for(path)) or discovery.has_better_twin(path):
                continue
            try:
                source = Source(key_of(path), path, Shape.of(path), readers, named=False, share=False)
                receipts = positions.of(source.key) if positions else {}
                errors += [f"{path}: {receipt.error}" for receipt in receipts.values() if receipt.error]
                if source.is_stored(receipts):
                    found += 1
                elif next(source.pieces(receipts), None):
                    found += 1
                    behind += source.shape.modified_at < time.time() - SETTLED_SECONDS
            except Exception as error:
                errors.append(f"{path}: {opening.cause_of(error)}")
        yield Finding("transcripts", "ok", f"{count(found - before, 'file')} in {root.path}")
    for error_text in errors[:MAX_FILES_NAMED]:
        yield Finding(
            "transcripts", "problem", error_text, "Make it readable, or move it out of that folder."
        )
    if not found:
        looked = ", ".join(root.path for root in roots)
        yield Finding("transcripts", "note", f"None in {looked}.", "`catchup push PATH` reads any folder.")
    elif positions and behind:
        fix = "Run `catchup push`. `catchup service install` keeps doing it."
        yield Finding("uploads", "note", f"The hub is behind on {count(behind, 'file')}.", fix)
    elif positions:
        yield Finding("uploads", "ok", "The hub is up to date.")


def _hooks() -> Iterator[Finding]:
    for agent in filter(lambda agent: agent.path.parent.is_dir(), hooks.AGENTS):
        fix = "Run `catchup hooks install`."
        try:
            programs = [shlex.split(command)[0] for command in hooks.commands(agent)]
        except Failure as failure:
            yield Finding("hooks", "problem", str(failure), "Correct that file.")
            continue
        if not programs:
            yield Finding("hooks", "note", f"{agent.label} does not report permission prompts.", fix)
        elif not os.access(programs[0], os.X_OK):
            yield Finding("hooks", "problem", f"{agent.label}'s hooks run {programs[0]}, which is gone.", fix)
        else:
            yield Finding("hooks", "ok", f"{agent.label} has them.")
    if waiting := len(spool.waiting()):
        yield Finding(
            "hooks", "note", f"{count(waiting, 'report')} not delivered yet.", "Run `catchup push`."
        )


def _services() -> Iterator[Finding]:
    for role in service.ROLES if sys.platform != "win32" else ():
        installed = service.for_this_machine(role)
        if (state := installed.state()) == "running":
            yield Finding("service", "ok", f"The {role} is running.")
        elif state == "stopped":
            yield Finding("service", "problem", f"The {role} has stopped.", f"See why: {installed.log}")
