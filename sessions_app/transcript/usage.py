"""Token totals by model, and what they cost."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import asdict

from sessions_app.transcript.values import Request

# Providers charge more for the whole of a request once its input passes one of these sizes.
PRICE_STEPS = (32_000, 128_000, 200_000, 256_000, 272_000)


class Tally(Struct, array_like=True):
    """The requests to one model whose inputs fall between the same two price steps."""

    model: str
    band: int
    rows: int = 0
    requests: int = 0
    errors: int = 0
    with_input: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


Tallies = list[Tally]


class Usage(Struct, rename="camel"):
    """None is unknown, never zero. Input includes cached tokens, and output includes reasoning."""

    requests: int
    errors: int
    input_tokens: int | None
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    total_tokens: int | None
    cost_usd: float | None


class ModelUsage(Usage):
    model: str


def count(tallies: list[Tally], request: Request, sign: int = 1) -> None:
    """Add a request to the tallies, or take it out again with a sign of -1."""
    if request.replayed:
        return
    band = bisect_left(PRICE_STEPS, request.input_tokens or 0) if request.calls == 1 else 0
    for tally in tallies:
        if tally.band == band and tally.model == request.model:
            break
    else:
        tallies.append(tally := Tally(request.model, band))
    tally.rows += sign
    tally.requests += sign * request.calls
    tally.errors += sign * request.failed
    tally.with_input += sign * (request.input_tokens is not None)
    tally.input_tokens += sign * (request.input_tokens or 0)
    tally.output_tokens += sign * (request.output_tokens or 0)
    tally.cache_read_tokens += sign * request.cache_read_tokens
    tally.cache_write_tokens += sign * request.cache_write_tokens
    if not tally.rows:
        tallies.remove(tally)


def tally_of(requests: Iterable[Request]) -> list[Tally]:
    tallies: list[Tally] = []
    for request in requests:
        count(tallies, request)
    return tallies


def total(tallies: list[Tally]) -> Usage:
    billed = [tally for tally in tallies if tally.input_tokens or tally.output_tokens]
    known = {tally.model for tally in tallies if tally.with_input}
    input_known = bool(known) and all(tally.model in known for tally in billed)
    input_tokens = sum(tally.input_tokens for tally in tallies)
    output_tokens = sum(tally.output_tokens for tally in tallies)
    costs = [cost for tally in billed if (cost := _cost(tally)) is not None]
    return Usage(
        requests=sum(tally.requests for tally in tallies),
        errors=sum(tally.errors for tally in tallies),
        input_tokens=input_tokens if input_known else None,
        output_tokens=output_tokens,
        cache_read_tokens=sum(tally.cache_read_tokens for tally in tallies),
        cache_write_tokens=sum(tally.cache_write_tokens for tally in tallies),
        total_tokens=input_tokens + output_tokens if input_known else None,
        cost_usd=round(sum(costs), 6) if input_known and len(costs) == len(billed) else None,
    )


def by_model(tallies: list[Tally]) -> list[ModelUsage]:
    """The face model, which has the most output tokens, comes first."""
    models = []
    for model in {tally.model for tally in tallies} - {""}:
        usage = total([tally for tally in tallies if tally.model == model])
        models.append(ModelUsage(**asdict(usage), model=model))
    return sorted(models, key=lambda usage: (-usage.output_tokens, usage.model))


def _cost(tally: Tally) -> float | None:
    rates = _rates(tally.model, tally.band)
    if rates is None:
        return None
    fresh = max(tally.input_tokens - tally.cache_read_tokens - tally.cache_write_tokens, 0)
    tokens = (fresh, tally.cache_read_tokens, tally.cache_write_tokens, tally.output_tokens)
    return sum(rate * amount for rate, amount in zip(rates, tokens, strict=True))


@lru_cache(maxsize=1024)
def _rates(model: str, band: int) -> tuple[float, float, float, float] | None:
    """Dollars for one token of fresh input, cache read, cache write and output."""
    import genai_prices  # slow to import, and ingest has no use for it

    size = (0, *PRICE_STEPS)[band] + 1000

    def price(**tokens: int) -> genai_prices.types.PriceCalculation:
        return genai_prices.calc_price(genai_prices.Usage(input_tokens=size, **tokens), model)

    try:
        plain = price(output_tokens=size)
    except LookupError:
        return None
    read, write = price(cache_read_tokens=size), price(cache_write_tokens=size)
    dollars = (plain.input_price, read.input_price, write.input_price, plain.output_price)
    fresh, cached, written, output = (float(amount) / size for amount in dollars)
    return fresh, cached, written, output
