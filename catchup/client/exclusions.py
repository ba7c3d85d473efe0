"""Projects whose sessions and hook reports never leave this machine."""

from fnmatch import fnmatch
from pathlib import Path, PureWindowsPath

from catchup.client import files, repository
from catchup.server.paths import write_private

# The hub runs agent CLIs for summaries in such folders. Importing those sessions would make a loop.
SUMMARY_FOLDER_PREFIX = "catchup-summary-"


def path() -> Path:
    return files.config_dir() / "excluded.txt"


def load() -> list[str]:
    """Read at each use, so that a running collector obeys a new rule at once."""
    try:
        return [line.strip() for line in path().read_text("utf-8-sig").splitlines() if line.strip()]
    except FileNotFoundError:
        return []


def save(rules: list[str]) -> None:
    write_private(path(), "".join(f"{rule}\n" for rule in rules).encode())


def as_rule(project: str) -> str:
    """A folder becomes its absolute path. A bare word is a name, and may hold wildcards."""
    if project in (".", "..", "~") or "/" in project or "\\" in project:
        return Path(project).expanduser().absolute().resolve().as_posix()
    return project


def excludes(cwd: str) -> bool:
    # This flavour of path splits on both kinds of slash.
    if PureWindowsPath(cwd).name.startswith(SUMMARY_FOLDER_PREFIX):
        return True
    rules = load()
    if not cwd or not rules:
        return False
    git = repository.describe(cwd)
    places = [cwd, git.get("checkout", cwd), str(Path(cwd.replace("\0", "")).resolve())]
    folders = {folder for place in map(PureWindowsPath, places) for folder in (place, *place.parents)}
    names = {PureWindowsPath(git.get("repository", "")).name.removesuffix(".git")}
    names |= {folder.name for folder in folders} | {folder.as_posix() for folder in folders}
    return any(rule == name or fnmatch(name, rule) for rule in rules for name in names if name)
