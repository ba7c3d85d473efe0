"""The one way to call a model: within the daily budget, and on the record."""

import asyncio
from collections.abc import Callable
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from sessions_app import locks
from sessions_app.models import Person, Session
from sessions_app.transcript import usage
from sessions_app.transcript.ids import derive
from sessions_app.transcript.values import Request
from summaries_app import backends
from summaries_app.backends.base import Choice, ModelError, Prompt, Reply
from summaries_app.configuration import resolver
from summaries_app.models import Spend
from summaries_app.models.spend import SpendQuerySet

CHECK_EVERY_SECONDS = 0.2
# Fewer than real text has, so that an estimate errs on the high side.
BYTES_PER_TOKEN = 3

_BUDGET_LOCK = derive(UUID(int=0), "budget")


class OverBudget(ModelError):
    """It is not permanent if the call may fit once those now running have settled."""


class Abandoned(Exception):
    """The call was aborted because nobody wants its reply any more."""


def call(
    choice: Choice,
    prompt: Prompt,
    *,
    person: Person,
    purpose: Spend.Purpose,
    session: Session | None = None,
    thread_id: UUID | None = None,
    wanted: Callable[[], bool] = lambda: True,
) -> Reply:
    """Call it with no transaction open, or other callers wait for the budget until that one ends."""
    sent = _tokens(prompt.system + prompt.text)
    spend = Spend(
        person=person,
        session=session,
        thread_id=thread_id,
        purpose=purpose,
        backend=choice.backend,
        model=choice.model,
        input_tokens=sent,
        output_tokens=prompt.max_output_tokens,
        cost_usd=_expected_cost(choice, sent, prompt.max_output_tokens),
        reserved_until=timezone.now() + timedelta(seconds=choice.timeout),
    )
    _reserve(spend)
    # A call that is cut short reports nothing, but its input has been read and is billed.
    billed: Reply | None = Reply("")
    try:
        billed = reply = _race(choice, prompt, wanted)
    except ModelError as error:
        billed = error.spent
        raise
    finally:
        _settle(spend, choice, billed)
    return reply


def price(model: str, input_tokens: int, output_tokens: int) -> float | None:
    return usage.total(usage.tally_of([Request("", model, input_tokens, output_tokens)])).cost_usd


def _race(choice: Choice, prompt: Prompt, wanted: Callable[[], bool]) -> Reply:
    # The loop pauses for each check, which can then use the ORM. Closing the runner cancels the call.
    with asyncio.Runner() as runner:
        task = runner.get_loop().create_task(backends.complete(choice, prompt))
        while not task.done():
            if not wanted():
                raise Abandoned
            runner.run(asyncio.wait([task], timeout=CHECK_EVERY_SECONDS))
        return task.result()


def _reserve(spend: Spend) -> None:
    budgets = resolver.budgets()
    priced = spend.cost_usd is not None
    hub, personal = (
        (budgets.hub_usd, budgets.person_usd) if priced else (budgets.hub_tokens, budgets.person_tokens)
    )

    def fits(spends: SpendQuerySet, limit: float) -> bool:
        spent = spends.total()
        if spend.cost_usd is not None:
            return (spent.cost_usd or 0) + spend.cost_usd <= limit
        return spent.unpriced_tokens + spend.input_tokens + spend.output_tokens <= limit

    everyone = Spend.objects.today()
    with transaction.atomic():
        # Parallel calls take turns here, so each sees what the others have reserved.
        locks.lock([_BUDGET_LOCK])
        for whose, spends, limit in (
            ("The hub's", everyone, hub),
            (f"{spend.person}'s", everyone.filter(person=spend.person), personal),
        ):
            if limit is not None and not fits(spends, limit):
                amount = f"${limit:,.2f}" if priced else f"{limit:,} tokens"
                raise OverBudget(
                    f"{whose} daily budget of {amount} has no room for another call. It starts afresh "
                    "at midnight UTC, and an admin can raise it in the summary settings.",
                    permanent=not fits(spends.settled(), limit),
                    retry_after=1,
                )
        spend.save()


def _settle(spend: Spend, choice: Choice, billed: Reply | None) -> None:
    if billed is None:
        spend.delete()
        return
    tokens = (
        spend.input_tokens if billed.input_tokens is None else billed.input_tokens,
        _tokens(billed.text) if billed.output_tokens is None else billed.output_tokens,
    )
    cost = billed.cost_usd
    if cost is None:
        cost = price(billed.model, *tokens) or _expected_cost(choice, *tokens)
    spend.input_tokens, spend.output_tokens = tokens
    spend.cost_usd, spend.reserved_until = cost, None
    spend.save()


def _expected_cost(choice: Choice, input_tokens: int, output_tokens: int) -> float | None:
    """An alias such as "haiku" has no list price, but its CLI has reported what earlier calls cost."""
    if (listed := price(choice.model, input_tokens, output_tokens)) is not None:
        return listed
    earlier = Spend.objects.today().filter(backend=choice.backend, model=choice.model, cost_usd__gt=0)
    spent = earlier.settled().total()
    if not spent.cost_usd:
        return None
    return spent.cost_usd * (input_tokens + output_tokens) / max(spent.input_tokens + spent.output_tokens, 1)


def _tokens(text: str) -> int:
    return len(text.encode(errors="replace")) // BYTES_PER_TOKEN
