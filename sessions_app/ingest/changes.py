"""What an upload changed, for those who follow the projections."""

from dataclasses import dataclass, field

from sessions_app.models import Session, Thread
from sessions_app.transcript.values import Entry


@dataclass(slots=True)
class ThreadChange:
    thread: Thread
    entries: list[Entry]  # new or changed, in order of arrival
    previous: Entry | None  # the thread's last message before the change, as it stands now
    first_new: int  # the index of the first message that was not there before
    # Older messages were superseded, restored or found to be replayed. They may not be in `entries`.
    rewritten: bool = False


@dataclass(slots=True)
class SessionChange:
    session: Session  # saved, and locked until the transaction ends
    threads: list[ThreadChange] = field(default_factory=list)
    # False while more of a file is on its way, so the last message here is not the latest.
    at_end: bool = True
    # It had been idle for a week when it arrived.
    is_history: bool = False
