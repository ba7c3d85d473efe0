"""Takes values out of records whose shape changes between releases. A value of the wrong type is absent."""

from collections.abc import Iterator
from typing import Any

import msgspec
from xxhash import xxh3_64_hexdigest

from config import limits
from sessions_app.transcript.tools import objects_of, text_of

__all__ = ["objects_of", "text_of"]

Record = dict[str, Any]

MAX_NUMBER = 2**31


def object_of(record: Record, *path: str) -> Record:
    value: Any = record
    for name in path:
        value = value.get(name)
        if not isinstance(value, dict):
            return {}
    return value


def number_of(record: Record, *names: str, limit: int = MAX_NUMBER) -> int | None:
    for name in names:
        if type(value := record.get(name)) is int and abs(value) < limit:
            return value
    return None


def count_of(record: Record, *names: str, limit: int = MAX_NUMBER) -> int:
    return max(number_of(record, *names, limit=limit) or 0, 0)


def parse(text: str | bytes) -> Record:
    """The object in this JSON text, or an empty one."""
    try:
        value = msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def arguments_of(record: Record, *names: str) -> Record:
    """A call's arguments, which come as an object, as JSON text or as raw text."""
    value = next((record[name] for name in names if record.get(name)), None)
    if isinstance(value, str) and value.strip() != "{}":
        value = parse(value) or {"input": value}
    return value if isinstance(value, dict) and _is_shallow(value) else {}


def _is_shallow(value: Record) -> bool:
    level: list[Any] = [value]
    for _ in range(limits.MAX_NESTING):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        if not (level := [item for items in inner for item in items if isinstance(item, dict | list)]):
            return True
    return False


def blocks_of(content: object) -> list[Record]:
    """Content comes as text, as one block or as a list of either."""
    items = content if isinstance(content, list) else [content]
    return [
        {"type": "text", "text": item} if isinstance(item, str) else item
        for item in items
        if isinstance(item, str | dict)
    ]


def texts_of(content: object) -> Iterator[str]:
    return (text for block in blocks_of(content) if (text := text_of(block, "text")).strip())


def joined(content: object) -> str:
    return content if isinstance(content, str) else "\n".join(texts_of(content))


def digest(*parts: str) -> str:
    return xxh3_64_hexdigest("\0".join(parts).encode())


def keep_last(items: dict[Any, Any] | list[Any], size: int) -> bool:
    """Drop all but the newest, and say whether any went."""
    excess = len(items) - size
    if excess <= 0:
        return False
    if isinstance(items, list):
        del items[:excess]
    else:
        for key in list(items)[:excess]:
            del items[key]
    return True
