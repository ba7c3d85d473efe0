"""Which repository a folder belongs to, read from git's files: running git would cost more than an upload."""

import re
from functools import lru_cache
from pathlib import Path

_REMOTE = re.compile(r'^\s*\[remote "([^"\n]*)"\]([^\[]*)', re.MULTILINE)
_URL = re.compile(r'^[ \t]*url[ \t]*=[ \t]*"?([^"\r\n]+)', re.MULTILINE)
_CREDENTIALS = re.compile(r"(?<=://).*@|[?#].*")


@lru_cache(maxsize=4096)
def describe(cwd: str) -> dict[str, str]:
    """`checkout`, the main worktree, and `repository`, the remote's URL, as far as they can be found."""
    try:
        git = _common_folder(Path(cwd))
        if git is None:
            return {}
        remotes = _REMOTE.findall((git / "config").read_text("utf-8", "replace"))
    except (OSError, ValueError):
        return {}
    hints = {"checkout": (git.parent if git.name in (".git", ".bare") else git).as_posix()}
    urls = {name: url[1].strip() for name, section in remotes if (url := _URL.search(section))}
    if urls:
        hints["repository"] = _CREDENTIALS.sub("", urls.get("origin") or next(iter(urls.values())))
    return hints


def _common_folder(cwd: Path) -> Path | None:
    """The git folder that all worktrees of the repository share."""
    if not cwd.is_absolute():
        return None
    for folder in (cwd, *cwd.parents):
        git = folder / ".git"
        # A repository of dotfiles in the home folder does not make one project of all that is below it.
        if folder != cwd and folder == Path.home():
            return None
        if git.is_dir():
            return git
        if git.is_file():
            git = folder / git.read_text("utf-8").removeprefix("gitdir:").strip()
            pointer = git / "commondir"
            return (git / pointer.read_text("utf-8").strip() if pointer.exists() else git).resolve()
    return None
