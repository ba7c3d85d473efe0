"""The figures behind each row of the outline, as tooltip text."""

from collections import Counter

from django.template.defaultfilters import pluralize

from catchup.hub.templatetags.ui import money, tokens
from sessions_app.transcript.rail import NodeKind, RailNode
from sessions_app.transcript.usage import ModelUsage, Usage
from sessions_app.transcript.values import Compaction

SURVIVES = {
    "fold": "Folded: the agent kept what is above only in a shortened form.",
    "rewrite": "Rewritten: the agent kept what is above only as a summary.",
}


def of_node(node: RailNode) -> str:
    if node.branch:
        return _lines(node.label, _usage(node.branch.usage), "Its call failed" if node.failed else "")
    if node.compaction:
        return _compaction(node.compaction)
    if node.kind == NodeKind.EPOCH:
        return f"{node.model} answers from here"
    return _lines(
        node.label,
        _figures(f"Message {node.index:,}", node.model),
        _tokens(node),
        _calls(Counter(node.tools), node.failed_tools),
        "The request failed" if node.failed else "",
        "Superseded: this exchange left the agent's history" if node.kind == NodeKind.SUPERSEDED else "",
        "Unattributed: no recorded request wrote this reply" if node.unattributed else "",
    )


def of_run(nodes: list[RailNode], tools: Counter[str]) -> str:
    missed = sum(node.missed_cache for node in nodes)
    return _lines(
        _figures(f"Messages {nodes[0].index:,} to {nodes[-1].index:,}", _count(len(nodes), "turn")),
        _calls(tools, sum(node.failed_tools for node in nodes)),
        f"Cache hit under 90% in {_count(missed, 'turn')}" if missed else "",
    )


def of_models(models: list[ModelUsage]) -> str:
    return _lines(*(f"{each.model}\n{_usage(each)}" for each in models))


def _tokens(node: RailNode) -> str:
    if not (used := node.tokens):
        return ""
    # Rounded down, so that a hit just short of the mark does not read as 90%.
    hit = "" if used.cache_hit is None else f"cache hit {int(used.cache_hit * 100)}%"
    return _figures(f"Tokens in {tokens(used.input_tokens)}", f"out {tokens(used.output_tokens)}", hit)


def _calls(tools: Counter[str], failed: int) -> str:
    names = ", ".join(f"{name} ×{count}" if count > 1 else name for name, count in tools.most_common(6))
    return _figures(names, f"{failed} failed" if failed else "")


def _usage(usage: Usage) -> str:
    cost = "cost unknown" if usage.cost_usd is None else money(usage.cost_usd)
    sizes = f"tokens in {tokens(usage.input_tokens)}", f"out {tokens(usage.output_tokens)}"
    return _figures(_count(usage.requests, "request"), *sizes, cost)


def _compaction(compaction: Compaction) -> str:
    return _lines(
        _figures("Compacted", compaction.trigger or ""),
        _collapse("Turns", compaction.turns_before, compaction.turns_after),
        _collapse("Tokens", compaction.tokens_before, compaction.tokens_after),
        SURVIVES.get(compaction.mode or "", ""),
    )


def _collapse(name: str, before: int | None, after: int | None) -> str:
    sizes = ["unknown" if size is None else f"{size:,}" for size in (before, after)]
    return "" if before is None and after is None else f"{name}: {' → '.join(sizes)}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"


def _figures(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def _lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))
