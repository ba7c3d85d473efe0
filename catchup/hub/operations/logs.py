"""One JSON object a line. An error's own text can quote a transcript, so its type and place stand for it."""

import logging
import traceback
from typing import Any

import psycopg
import redis
from pythonjsonlogger.json import JsonFormatter

# These describe a connection, never the data on it.
QUOTABLE = (ConnectionError, TimeoutError, redis.ConnectionError, redis.TimeoutError)


class Formatter(JsonFormatter):
    def __init__(self, *, quote_errors: bool) -> None:
        super().__init__()
        self.quote_errors = quote_errors

    def format(self, record: logging.LogRecord) -> str:
        # Named fields only: Django and Celery attach whole requests and task arguments to their records.
        entry = {
            "time": f"{self.formatTime(record, '%Y-%m-%dT%H:%M:%S')}.{int(record.msecs):03}Z",
            "level": record.levelname,
            "logger": record.name,
            "message": self._message(record),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            entry["error"] = self._describe(error)
            entry["stack"] = [
                f"{frame.f_code.co_filename}:{line} in {frame.f_code.co_name}"
                for frame, line in traceback.walk_tb(error.__traceback__)
            ]
        return self.serialize_log_record(entry)

    def _message(self, record: logging.LogRecord) -> str:
        if self.quote_errors:
            return record.getMessage()
        if match := getattr(getattr(record, "request", None), "resolver_match", None):
            return f"Status {getattr(record, 'status_code', 500)} from /{match.route}"
        if isinstance(record.args, dict):  # Celery's, with the task's arguments and its error as text
            return f"Task {record.args.get('name')} {record.args.get('description', 'was not completed')}"
        text = str(self._hide(record.msg))
        return text % tuple(map(self._hide, record.args)) if record.args else text

    def _hide(self, value: Any) -> Any:
        return self._describe(value) if isinstance(value, BaseException) else value

    def _describe(self, error: BaseException) -> str:
        name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
        cause = error.__cause__ if isinstance(error.__cause__, psycopg.Error) else error
        if self.quote_errors or isinstance(cause, (*QUOTABLE, psycopg.OperationalError)):
            first_line = str(error) if self.quote_errors else str(error).partition("\n")[0]
            return f"{name}: {first_line}"
        return f"{name} ({type(cause).__name__})" if cause is not error else name
