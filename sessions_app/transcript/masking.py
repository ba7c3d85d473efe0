"""Masks secrets in JSON text. Hyperscan finds where one may start, and its rule says whether one does."""

import json
from functools import cache
from hashlib import sha256
from typing import TYPE_CHECKING, TypeVar

import msgspec

from sessions_app.transcript.secret_rules import MASK, Rule, rules

if TYPE_CHECKING:
    from hyperscan import Database

Value = TypeVar("Value")


def mask_bytes(data: bytes) -> bytes:
    """Mask secrets in JSON lines, leaving valid JSON and the same lines. Clean input comes back as it is."""
    # The collector imports this module, and Hyperscan has no build for Windows.
    import hyperscan

    database, known = _compiled()
    kept: list[bytes] = []
    position = 0

    def on_opening(rule: int, _start: int, at: int, _flags: int, _context: object) -> None:
        nonlocal position
        if at >= position:
            for start, end in known[rule].find(data, at):
                kept.append(data[position:start])
                position = end

    # Scratch space serves one scan at a time, and takes microseconds to make.
    database.scan(data, on_opening, scratch=hyperscan.Scratch(database))
    return MASK.join([*kept, data[position:]]) if kept else data


def mask(text: str) -> str:
    encoded = json.dumps(text, ensure_ascii=False).encode(errors="surrogatepass")
    masked = mask_bytes(encoded)
    return text if masked is encoded else json.loads(masked)


def mask_value(value: Value) -> Value:
    """For a Struct or a dict. A key such as "password" gives its value away."""
    return msgspec.json.decode(mask_bytes(msgspec.json.encode(value)), type=type(value))


def mask_key(key: str) -> str:
    """For a name that must stay unlike others, even those that differ from it only by a secret."""
    masked = mask(key)
    return key if masked is key else f"{masked}:{sha256(key.encode()).hexdigest()[:16]}"


@cache
def _compiled() -> tuple["Database", list[Rule]]:
    import hyperscan

    database, known = hyperscan.Database(), rules()
    database.compile([rule.opening for rule in known], ids=range(len(known)))
    return database, known
