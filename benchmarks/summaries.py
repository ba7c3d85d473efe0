"""What the summary benchmarks share."""

import time
from typing import Any

from tests.hub import Remote


def fold(person: Remote, session_id: object) -> dict[str, Any]:
    """Be a viewer until the fold has nothing left to do, and return the summary."""
    lease = f"/api/sessions/{session_id}/summary/viewers/benchmark"
    while (summary := person.api.put(lease).raise_for_status().json())["fold"]["active"]:
        time.sleep(0.25)
    person.api.delete(lease)
    return summary
