import sys
from collections.abc import Iterator
from contextlib import contextmanager


class HubError(Exception):
    """Why the hub cannot do what was asked, in words for the person at the terminal."""


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except HubError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(1) from None
