"""Tells what a person typed from what Codex put in their mouth."""

import re

from sessions_app.readers.fields import texts_of

INJECTED = (
    "<environment_context>",
    "<user_instructions>",
    "# AGENTS.md instructions",
    "<recommended_plugins>",
    "<image name=",
    "<image>",
    "</image>",
    "<turn_aborted>",
    "<skill>",
    "<subagent_notification>",
    "<goal_context>",
    "<codex_internal_context",
    "<user_shell_command>",
    "<user_action>",
)
IDE_REQUEST = "## My request for Codex:"
SHELL_ESCAPE = re.compile(
    r"<user_shell_command>\s*<command>(.*?)</command>\s*(?:<result>(.*)</result>)?", re.S
)


def typed(content: object) -> str:
    text = "\n".join(text for text in texts_of(content) if not text.lstrip().startswith(INJECTED))
    return text.split(IDE_REQUEST, 1)[-1].strip()


def shell_escape(text: str) -> tuple[str, str] | None:
    """The command that a person ran with `!`, and what it printed."""
    match = SHELL_ESCAPE.match(text)
    return (match[1].strip(), (match[2] or "").strip()) if match else None
