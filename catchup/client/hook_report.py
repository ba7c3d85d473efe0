"""The process that an agent runs as a hook. It prints nothing, exits 0, and never waits for the network."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from catchup.client import exclusions, spool

# The first of these in a tool's input says what it would act on.
SUBJECTS = ("command", "cmd", "file_path", "notebook_path", "path", "url", "query", "description")
SUBJECT_CHARS = 500


def event_for(agent: str, hook: dict[str, Any]) -> dict[str, Any] | None:
    cwd, tool = _text(hook.get("cwd")), _text(hook.get("tool_name"))
    if exclusions.excludes(cwd or str(Path.cwd())):
        return None
    # A question goes through the permission prompt too, but the transcript shows it as what it is.
    if hook["hook_event_name"] == "PermissionRequest" and tool != "AskUserQuestion":
        subject = _subject(hook.get("tool_input"))
        kind = "approval_requested"
        summary = f"Wants to use {tool or 'a tool'}{f': {subject}' if subject else ''}"
    elif hook["hook_event_name"] == "SessionEnd" and not _never_began(hook):
        kind, summary = "session_ended", "The agent exited"
    else:
        return None
    return {
        "agent": agent,
        "sourceId": hook["session_id"],
        "eventType": kind,
        "summary": summary,
        "idempotencyKey": f"hook:{os.urandom(16).hex()}",
        "ts": time.time_ns() // 1_000_000,
        "payload": {"toolName": tool, "cwd": cwd},
    }


def _never_began(hook: dict[str, Any]) -> bool:
    """An agent that is opened and closed again writes no transcript, and is no session."""
    transcript = hook.get("transcript_path")
    return isinstance(transcript, str) and not Path(transcript).exists()


def _subject(tool_input: object) -> str:
    fields = tool_input if isinstance(tool_input, dict) else {}
    value = next(filter(None, map(fields.get, SUBJECTS)), "")
    text = " ".join(_text(" ".join(map(str, value)) if isinstance(value, list) else value).split())
    # Cut between words: the hub could not recognise half of a secret, to mask it.
    return text if len(text) <= SUBJECT_CHARS else text[:SUBJECT_CHARS].rpartition(" ")[0] + " …"


def _text(value: object) -> str:
    return value.encode(errors="replace").decode().replace("\0", "") if isinstance(value, str) else ""


if __name__ == "__main__":
    # Any output or exit code could be read by the agent as a decision.
    with suppress(Exception):
        if event := event_for(
            sys.argv[1], json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
        ):
            spool.add(event)
            spool.deliver_in_background()
