"""What a finished push says."""

from typing import Any

from catchup.client.collector.collector import Collector
from catchup.client.collector.progress import megabytes
from catchup.client.terminal import count


def as_data(collector: Collector) -> dict[str, Any]:
    tally = collector.tally
    return {
        "files": len(tally.files),
        "bytes": tally.bytes,
        "sessionIds": sorted(map(str, tally.sessions)),
        "damagedLines": tally.damaged,
        "problems": [{"path": path, "cause": cause} for path, cause in tally.problems.items()],
    }


def as_text(collector: Collector) -> str:
    tally, positions = collector.tally, collector.uplink.positions
    lines = [f"{path}: {count(number, 'damaged line')}" for path, number in sorted(tally.damaged.items())]
    if tally.files:
        sessions, files = count(len(tally.sessions), "session"), count(len(tally.files), "file")
        lines.append(f"Uploaded {sessions} ({files}, {megabytes(tally.bytes)}).")
    elif any(positions.of(key) for key in collector.sources):
        lines.append("Nothing new to upload.")
    elif not tally.problems:
        lines += ["No transcripts to upload in:", *(f"  {root.path}" for root in collector.roots)]
    if tally.problems:
        lines.append(f"{count(len(tally.problems), 'file')} could not be imported.")
    return "\n".join(lines)
