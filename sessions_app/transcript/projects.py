"""Which project a folder belongs to. Worktrees and clones of one repository are one project."""

import re
from typing import NamedTuple

WORKTREE = re.compile(r"/\.(?:claude/)?worktrees/.*")
REMOTE = re.compile(r"(?:[a-z+]+://)?(?:[^/]*@)?(?P<host>[^/:@]+)(?::\d+(?=/))?[:/]+(?P<path>.+)")


class Project(NamedTuple):
    key: str
    name: str

    @property
    def is_remote(self) -> bool:
        return self.key.startswith("git:")


def identify(*, repository: str, checkout: str, cwd: str) -> Project:
    if remote := REMOTE.fullmatch(repository):
        path = remote["path"].rstrip("/").removesuffix(".git")
        return Project(f"git:{remote['host']}/{path}".lower(), path.rpartition("/")[2])
    folder = WORKTREE.sub("", (checkout or cwd).replace("\\", "/")).rstrip("/")
    return Project(folder, folder.rpartition("/")[2])
