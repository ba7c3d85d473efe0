"""Sets a thread's claims beside what its tool calls show at this moment."""

from sessions_app.models import Thread
from sessions_app.transcript.values import Kind, ThreadKind
from summaries_app import reading
from summaries_app.ledger import claims
from summaries_app.ledger.claims import Claim
from summaries_app.ledger.values import Ledger

RECENT_REPLIES = 10


def check(thread: Thread, ledger: Ledger | None) -> list[Claim]:
    """The agent's recent claims that are in doubt. The ledger's items are given their doubts in place."""
    replies = reading.own_messages(thread.id).filter(kind=Kind.REPLY, superseded=False)
    recent = replies[:RECENT_REPLIES].entries(without=("body", "output", "thinking"))
    items = [ledger.now, *ledger.done, *ledger.timeline] if ledger else []
    made = [(item, dict(claims.made_in(f"{item.text}\n{item.quote}"))) for item in items if item]
    if not any(checks for _, checks in made) and not any(any(claims.made_in(each.text)) for each in recent):
        return []

    facts = [thread.facts]
    if thread.kind == ThreadKind.MAIN:
        facts += thread.session.threads.filter(kind=ThreadKind.SUBAGENT).values_list("facts", flat=True)
    against = claims.doubts(facts)
    for item, checks in made:
        item.doubts = [against[check] for check in checks if check in against]
    return claims.doubted(recent, against)
