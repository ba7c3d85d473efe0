from enum import IntEnum


class Exit(IntEnum):
    """Exit codes. 2, for wrong usage, comes from the argument parser."""

    FAILED = 1
    NOT_FOUND = 3
    UNREACHABLE = 4
    NOT_SIGNED_IN = 5


class Failure(Exception):
    """Something to tell the user, with no traceback."""

    exit_code = Exit.FAILED


class NotSignedIn(Failure):
    exit_code = Exit.NOT_SIGNED_IN


class Unreachable(Failure):
    """Worth trying again later."""

    exit_code = Exit.UNREACHABLE


class Refused(Failure):
    """The hub answered with an error."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class NotFound(Refused):
    exit_code = Exit.NOT_FOUND

    def __init__(self, message: str) -> None:
        super().__init__(message, 404)
