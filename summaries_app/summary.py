"""A thread's summary as it stands. Reading one never starts a fold."""

from enum import StrEnum
from uuid import UUID

from msgspec import Struct

from sessions_app import seen
from sessions_app.models import Person, Session, Thread
from sessions_app.transcript.facts import Facts
from summaries_app import evidence, progress, reading, scheduling
from summaries_app.configuration import resolver
from summaries_app.ledger.claims import Claim
from summaries_app.ledger.values import Coverage, Ledger, TimelineEntry
from summaries_app.models import Fold, Spend
from summaries_app.models.spend import Spent
from summaries_app.progress import FoldProgress


class SummaryStatus(StrEnum):
    READY = "ready"
    BEHIND = "behind"
    FOLDING = "folding"
    FAILED = "failed"
    NO_MODEL = "no_model"
    UNAVAILABLE = "unavailable"


class SummaryWriter(Struct):
    """The model that new chunks go to."""

    backend: str
    model: str
    effort: str
    destination: str


class SeenRange(Struct, rename="camel"):
    cursor: int
    # Some messages past the cursor are not in the ledger yet.
    partial: bool
    # The end of the unbroken folded range after the cursor: how far closing this summary may advance it.
    through_message_id: UUID | None


class Summary(Struct, rename="camel"):
    thread_id: UUID
    status: SummaryStatus
    hint: str
    facts: Facts
    claims: list[Claim]
    ledger: Ledger | None
    since_last_seen: list[TimelineEntry]
    seen: SeenRange
    fold: FoldProgress
    coverage: Coverage
    message_count: int
    writer: SummaryWriter | None
    spent: Spent
    error: str | None
    # With no model, how to add one.
    advice: str | None


def hint(person: Person, thread: Thread) -> str:
    if not thread.message_count:
        return "Nothing to read yet"
    if thread.id == thread.session.main_thread_id:
        unread = Session.objects.with_unread(person).get(id=thread.session_id).unread
    else:
        unread = max(thread.message_count - seen.position(person, thread.id), 0)
    return f"{unread:,} message{'s' * (unread != 1)} to catch up on" if unread else "Nothing new"


def read(person: Person, thread: Thread, since: int | None = None) -> Summary:
    """`since` stands in for the person's seen cursor."""
    stored = Fold.objects.filter(pk=thread.id)
    fold = stored.defer("ledger", "coverage").first() or Fold(thread_id=thread.id)
    end = reading.settled_end(thread.id)
    viewer = fold.viewers.latest_opening()

    writer, advice, error = None, None, fold.error
    try:
        choice = scheduling.choice_for(thread.session, *(viewer.override if viewer else ()))
        writer = SummaryWriter(choice.backend, choice.model, choice.effort, choice.destination)
    except resolver.NoModel as no_model:
        advice = str(no_model)
    except resolver.UnusableSetting as unusable:
        error = str(unusable)

    state = progress.measure(fold, end=end, running=bool(viewer and writer and not error))
    # Read after the chunks, so that a fold that is said to be finished never comes with an older ledger.
    fold = stored.first() or Fold(thread_id=thread.id)
    if state.gaps and not error:
        gap = state.gaps[-1]
        error = f"Messages {gap.first} to {gap.last} could not be summarised. {gap.error}"
    status = _status(fold, state, end=end, watched=bool(viewer), has_model=not advice, failed=bool(error))

    cursor = seen.position(person, thread.id) if since is None else since
    unbroken = next((each for each in fold.coverage.ranges if each.first <= cursor + 1 <= each.last), None)
    return Summary(
        thread_id=thread.id,
        status=status,
        hint=hint(person, thread),
        facts=thread.facts,
        claims=evidence.check(thread, fold.ledger),
        ledger=fold.ledger,
        since_last_seen=[entry for entry in fold.ledger.timeline if entry.index > cursor]
        if fold.ledger
        else [],
        seen=SeenRange(
            cursor,
            partial=(unbroken.last if unbroken else cursor) < end,
            through_message_id=unbroken.last_message_id if unbroken else None,
        ),
        fold=state,
        coverage=fold.coverage,
        message_count=thread.message_count,
        writer=writer,
        spent=Spend.objects.filter(thread_id=thread.id).settled().total(),
        error=error if error and status in (SummaryStatus.FAILED, SummaryStatus.FOLDING) else None,
        advice=advice,
    )


def _status(
    fold: Fold, state: FoldProgress, *, end: int, watched: bool, has_model: bool, failed: bool
) -> SummaryStatus:
    if not end:
        return SummaryStatus.UNAVAILABLE
    if state.active:
        return SummaryStatus.FOLDING
    if not fold.is_rewriting and any(each.first <= 1 and each.last >= end for each in fold.coverage.ranges):
        return SummaryStatus.READY
    if not has_model:
        return SummaryStatus.NO_MODEL
    if failed:
        return SummaryStatus.FAILED
    return SummaryStatus.FOLDING if watched else SummaryStatus.BEHIND
