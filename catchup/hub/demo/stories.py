"""The invented sessions in `fleet/`, one file to a project."""

from collections.abc import Iterator
from importlib.resources import files

import msgspec
from msgspec import Struct


class Step(Struct, forbid_unknown_fields=True):
    """One thing that happened. The first of these fields to be set says what."""

    prompt: str = ""
    say: str = ""  # a reply in the middle of a turn
    reply: str = ""
    run: str = ""
    read: str = ""
    edit: str = ""
    plan: list[str] = []
    ask: str = ""
    propose: str = ""
    spawn: str = ""
    compact: str = ""
    error: str = ""

    output: str | None = None  # a call with none is still running
    exit: int = 0
    old: str = ""
    new: str = ""
    done: int = 0  # how many steps of the plan are finished
    options: list[str] = []
    rewind: bool = False  # this prompt replaces the one before
    steps: list["Step"] = []  # the subagent's


class Story(Struct, forbid_unknown_fields=True):
    title: str
    machine: str
    minutes_ago: int
    steps: list[Step]
    agent: str = "claude"
    branch: str = "main"
    seen: bool = False
    project: str = ""

    @property
    def cwd(self) -> str:
        return f"/srv/{self.project}"


def stories() -> Iterator[Story]:
    for file in sorted(files(__package__).joinpath("fleet").iterdir(), key=str):
        for story in msgspec.toml.decode(file.read_bytes(), type=dict[str, list[Story]])["session"]:
            story.project = file.name.removesuffix(".toml")
            yield story
