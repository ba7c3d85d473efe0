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
    items = [item for item in ledger.items() if item.vouches_for] if ledger else []
    if not items and not any(any(claims.made_in(reply.text)) for reply in recent):
        return []

    facts = [thread.facts]
    if thread.kind == ThreadKind.MAIN:
        facts += thread.session.threads.filter(kind=ThreadKind.SUBAGENT).values_list("facts", flat=True)
    against = claims.doubts(facts)
    for item in items:
        item.doubts = [against[check] for check in item.vouches_for if check in against]
    return claims.doubted(recent, against)
