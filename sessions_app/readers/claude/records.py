"""The parts of a Claude Code line that are read. The rest, often most of it, is skipped undecoded."""

from typing import Any

from msgspec import Raw, Struct


class Block(Struct, gc=False):
    type: str = ""
    text: str | None = None
    thinking: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str | None = None
    content: Any = None
    is_error: bool | None = None


class Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: str | list[Block] | None = None
    stop_reason: str | None = None
    usage: dict[str, Any] | None = None

    @property
    def blocks(self) -> list[Block]:
        return [Block("text", self.content)] if isinstance(self.content, str) else self.content or []


class Record(Struct, rename="camel", gc=False):
    type: str = ""
    subtype: Any = None
    uuid: str | None = None
    parent_uuid: str | None = None
    session_id: str | None = None
    agent_id: str | None = None
    timestamp: Any = None
    cwd: str | None = None
    git_branch: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    prompt_source: Any = None
    origin: Any = None
    forked_from: dict[str, Any] | None = None
    message: Message | str | None = None
    content: Any = None
    compact_metadata: dict[str, Any] | None = None
    tool_use_result: Raw = Raw()
    attachment: Raw = Raw()
    custom_title: str | None = None
    ai_title: str | None = None
    summary: Any = None
    leaf_uuid: str | None = None
    worktree_session: dict[str, Any] | None = None

    @property
    def time(self) -> str:
        """As written, which sorts in order of time."""
        return self.timestamp if isinstance(self.timestamp, str) else ""
