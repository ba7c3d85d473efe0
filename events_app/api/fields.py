from datetime import datetime
from typing import Any

from rest_framework import serializers

from sessions_app.transcript.text import moment

MAX_ID = 2**63 - 1


class IdField(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=MAX_ID, **options)


class MomentField(serializers.DateTimeField):
    """Takes epoch milliseconds, as an event's `ts` has them, as well as ISO 8601."""

    def to_internal_value(self, value: Any) -> datetime:
        if time := moment(value):
            return time
        raise serializers.ValidationError("Give an ISO 8601 time or epoch milliseconds, from 2000 to 2199.")
