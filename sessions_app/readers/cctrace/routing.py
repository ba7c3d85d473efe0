"""Which of a session's threads an exchange belongs to."""

import re

from msgspec import Struct

from sessions_app.readers.cctrace import turns
from sessions_app.readers.cctrace.exchange import AGENT_HEADER, THREAD_HEADER, Exchange
from sessions_app.readers.fields import digest, number_of, text_of
from sessions_app.transcript.findings import MAIN
from sessions_app.transcript.values import ThreadKind

BILLING = "x-anthropic-billing-header"
SUBAGENT_SIGNS = ("cc_is_subagent=true", "You are a Claude agent", "You are an agent for Claude Code")
TITLE_REQUEST = re.compile(
    r"title generator|new conversation topic|(?:generate|write) a [^.\n]{0,60}\btitle", re.I
)
# Short enough for a slimmed exchange, which keeps only the start of the text.
OPENING_CHARS = 200


class Route(Struct, array_like=True):
    thread: str
    kind: ThreadKind
    label: str = ""


class Router(Struct, omit_defaults=True):
    routes: dict[str, Route] = {}
    identity: str = ""  # the main thread's system prompt

    def route(self, exchange: Exchange, main_peak: int) -> tuple[Route, bool]:
        """Its thread, and whether it continues the main one from a new opening."""
        agent = text_of(exchange.headers, AGENT_HEADER)
        named = agent or text_of(exchange.headers, THREAD_HEADER)
        if purpose := _purpose(exchange):
            return Route(digest(purpose, opening_of(exchange)), ThreadKind.UTILITY, purpose), False
        name = named or opening_of(exchange)
        if name in self.routes:
            return self.routes[name], False
        identity = digest(
            next((block for block in exchange.system if not block.startswith(BILLING)), "")[:OPENING_CHARS]
        )
        says_so = any(sign in block[:1000] for block in exchange.system for sign in SUBAGENT_SIGNS)
        continues = False
        if agent or says_so or (named and exchange.session_id not in ("", named) and self.identity):
            route = Route(name, ThreadKind.SUBAGENT)
        elif not self.identity:
            route, self.identity = Route(MAIN, ThreadKind.MAIN), identity
        elif exchange.body.get("previous_response_id"):
            route = Route(MAIN, ThreadKind.MAIN)
        elif (
            exchange.session_id
            and not named
            and identity == self.identity
            and len(exchange.history) < main_peak
        ):
            route, continues = Route(MAIN, ThreadKind.MAIN), True
        else:
            route = Route(name, ThreadKind.MAIN, "Another conversation")
        self.routes[name] = route
        return route, continues


def opening_of(exchange: Exchange) -> str:
    texts = turns.real_texts(exchange.history[0]) if exchange.history else []
    return digest(texts[0] if texts else "")


def _purpose(exchange: Exchange) -> str:
    """What a utility call is for. Empty for a conversation."""
    body = exchange.body
    if number_of(body, "max_tokens", "max_completion_tokens") == 1:
        return "Probe"
    if body.get("generate") is False or (
        exchange.history and turns.real_texts(exchange.history[0]) == ["Warmup"]
    ):
        return "Prewarm"
    if body.get("tools") or len(exchange.history) > 2:
        return ""
    if any(TITLE_REQUEST.search(block, 0, 600) for block in exchange.system):
        return "Title"
    # Claude Code offers its tools in every conversation, and none in the calls it makes for itself.
    is_own_call = body.get("tools") == [] and any(block.startswith(BILLING) for block in exchange.system)
    return "Side call" if is_own_call and AGENT_HEADER not in exchange.headers else ""
