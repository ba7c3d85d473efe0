"""What a shell step did: ran tests or a build, made a commit, opened a pull request."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from sessions_app.transcript.text import one_line
from sessions_app.transcript.values import Action, Entry, Status

# Runners print their verdict last, and a longer command is a script whose start says what it runs.
TAIL_CHARS = 3000
HEAD_CHARS = 4000


class Check(StrEnum):
    TEST = "test"
    BUILD = "build"


class Commit(NamedTuple):
    sha: str  # empty when git was told to be quiet
    subject: str

    def __str__(self) -> str:
        return f"{self.sha} {self.subject}".strip()


def _any_of(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


# A command with none of these in it runs no check, and need not be parsed.
_HINTS = re.compile(
    "test|spec|jest|mocha|unit|[tn]ox|check|verify|cypress|pest|bats"
    "|build|make|tsc|compile|package|assemble|ninja|webpack"
)

_HEREDOC = re.compile(r"<<-?\s*['\"]?(\w+)['\"]?([^\n]*).*?(?:\n\s*\1\b|\Z)", re.DOTALL)
_SHELL = re.compile(r"""\b(?:ba|z|da)?sh -l?c (['"])(.*)\1""", re.DOTALL)
_QUOTED = re.compile(r"""'[^']*+'|"(?:[^"\\]|\\.)*+"|(?<!\S)#[^\n]*|\\\n|\d?>&\d|&>""", re.DOTALL)
_OPERATOR = re.compile(r"(&&|\|\||\|&?|[;\n&])")
_LAUNCHER = _any_of(
    r"(?:uv|poetry|pipenv|pdm|hatch|rye|pixi|conda|coverage) run|(?:bundle|pnpm|npm|yarn) exec",
    r"(?:python[\d.]*|py)(?: -[WX] \S+)?|npx|bunx|uvx|php|bash|sh",
    r"sudo|env|time|nice|nohup|xvfb-run|do|then|if|timeout \S+",
    r"docker(?:[ -]compose)? (?:exec|run)(?: -\S+)* \S+",
)
_OPTION = r"(?: (?:--(?:with|project|directory|extra|group|python|filter|prefix)|-[npCFw]) \S+| -\S+)"
_WRAPPERS = re.compile(rf"(?:[\s({{!]++|\w+=\S*+|(?:\S*/)?{_LAUNCHER}{_OPTION}*+(?=\s))*+")
_SCRIPT = rf"(?:npm|pnpm|yarn|bun|deno|turbo|nx|composer)(?: workspace \S+|{_OPTION})*+ (?:run |task )?"
_TASK = r"(?:make|just|task|rake|mvnw?|gradlew?|sbt)(?: \S+){0,4}? (?:\S*:)?"
_TEST = _any_of(
    r"py\.?test|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|pest|ctest|bats|gotestsum|cypress run",
    r"(?:run[-_]?)?tests?\.(?:sh|py)|(?<=/)test|test_\w+\.py|node(?: -\S+)* --test",
    r"(?:go|cargo(?: \+\S+)?|dotnet|swift|mix|dart|flutter|bazel|zig build|stack|cabal) (?:test|nextest)",
    r"(?:playwright|rails|artisan|manage\.py|django-admin|django|meson|lein|ng|hatch) test",
    rf"{_SCRIPT}(?:test(?:[:-]\S+)?|jest|vitest|mocha|playwright test)",
    rf"{_TASK}(?:tests?(?:[-_A-Z:]\S*)?|check|verify|spec)",
)
_BUILD = _any_of(
    r"tsc|ninja|webpack|xcodebuild|msbuild|cmake --build|cargo check|build\.sh|make(?: -\S+)*$",
    r"(?:go|cargo|dotnet|swift|bazel|docker|vite|next|zig|flutter|uv|poetry|ng) build",
    rf"{_SCRIPT}(?:(?:build|compile|typecheck)(?::\S+)?|tsc)",
    rf"{_TASK}(?:build|compile|package|assemble\w*|all)",
)
_CHECKS = {
    Check.TEST: re.compile(rf"(?:\S*/)?{_TEST}(?!\S)"),
    Check.BUILD: re.compile(rf"(?:\S*/)?{_BUILD}(?!\S)"),
}
_RUNS_NOTHING = re.compile(r" (?:--(?:version|help|collect-only|co|list|listTests|no-run|dry-run)|-h)(?!\S)")
_FAILURE = re.compile(
    _any_of(
        r"\b[1-9]\d*+ (?:(?:tests?|specs?|examples?) )?(?:failed|failing|failures?|errors?)\b",
        r"\b(?:[Ff]ail(?:ed|ures)?|Errors)[:=] *[1-9]|^[#ℹ] fail [1-9]|^ *[1-9]\d* fail$",
        r"^[ -]*(?:FAIL(?:ED|URES?)?\b|not ok )|result: FAILED|BUILD FAIL|Build FAILED|Failed to compile",
        r"^error(?:\[E\d+\])?:|\berror TS\d+|^npm (?:ERR!|error)|^make.{0,8}: \*\*\*",
        r"command not found|No module named|\b(?i:exit(?: code| status)?)[:= ] ?[1-9]",
    ),
    re.MULTILINE,
)
_SUCCESS = re.compile(
    r"\b[1-9]\d*+ (?:passed|passing)\b|^(?:ok|OK|PASS)\b|result: ok|\b0 failures", re.MULTILINE
)
_IN_BACKGROUND = ("Command running in background", "Command was manually backgrounded")

_GIT_COMMIT = re.compile(r"git(?: -[cC] \S+)* commit(?!\S)(?!.* --dry-run)")
_COMMITTED = re.compile(r"^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.*)", re.MULTILINE)
_QUIET_COMMIT = re.compile(r" commit\b[^\n]{0,80}? (?:-[a-z]*q[a-z]*|--quiet)\b")
_COMMIT_MESSAGE = re.compile(r""" commit\b[^\n]{0,80}? -[a-z]*m ?(['"])(?:\$\(cat <<\S+\n)?(.*?)(?:\1|\n)""")
_OPENS_PULL_REQUEST = re.compile(r"(?:gh pr|glab mr|tea pr) create\b")
_PULL_REQUEST = re.compile(r"https://[\w.:/-]{1,300}/(?:pulls?|merge_requests)/\d+")


def checks(entry: Entry) -> dict[Check, bool]:
    """The kinds of check that a finished shell step ran, each with whether it failed."""
    if not _is_finished_shell(entry):
        return {}
    command = entry.body[:HEAD_CHARS]
    if not _HINTS.search(command) or entry.output.startswith(_IN_BACKGROUND):
        return {}
    return {check: _failed(entry, after) for check, after in _checks_in(command).items()}


def exited_badly(entry: Entry) -> bool:
    return bool(entry.tool and (entry.tool.status == Status.FAILED or entry.tool.exit_code))


def commits(entry: Entry) -> list[Commit]:
    if "commit" not in entry.body or not _runs(entry, _GIT_COMMIT):
        return []
    if made := _COMMITTED.findall(entry.output):
        return [Commit(sha[:12], one_line(subject)) for sha, subject in made]
    quiet = _QUIET_COMMIT.search(entry.body[:HEAD_CHARS]) and "nothing to commit" not in entry.output
    if quiet and not exited_badly(entry):
        message = _COMMIT_MESSAGE.search(entry.body[:HEAD_CHARS])
        return [Commit("", one_line(message[2]) if message else entry.text)]
    return []


def pull_request(entry: Entry) -> str:
    """The URL of the pull request that this step opened, if it did."""
    if not entry.tool or "create" not in entry.body[:HEAD_CHARS] + entry.tool.name:
        return ""
    by_tool = entry.tool.name.endswith(("create_pull_request", "create_merge_request"))
    if not (by_tool or _runs(entry, _OPENS_PULL_REQUEST)) or "already exists" in entry.output:
        return ""
    urls = _PULL_REQUEST.findall(entry.output)
    return next((url for url in urls if not url.startswith("https://api.")), "")


def _is_finished_shell(entry: Entry) -> bool:
    tool = entry.tool
    return tool is not None and tool.action == Action.SHELL and tool.status in (Status.OK, Status.FAILED)


def _runs(entry: Entry, program: re.Pattern[str]) -> bool:
    return _is_finished_shell(entry) and any(map(program.match, _split(entry.body[:HEAD_CHARS])[::2]))


def _split(command: str) -> list[str]:
    """Simple commands, without their wrappers and quoted text, alternating with the operators between."""
    if "<<" in command:
        command = _HEREDOC.sub(r"\2", command)
    if "sh -" in command:
        command = _SHELL.sub(r"\2", command)
    bare = _QUOTED.sub(lambda match: "_" if match[0][0] in "'\"" else " ", command)
    parts = _OPERATOR.split(bare.strip().rstrip(";"))
    parts[::2] = [_WRAPPERS.sub("", " ".join(part.split()), count=1).rstrip(" )}") for part in parts[::2]]
    return parts


@lru_cache(maxsize=1024)
def _checks_in(command: str) -> dict[Check, tuple[str, ...]]:
    """Each kind of check in the command, with the operators and commands that follow its last run."""
    parts = _split(command)
    found = {}
    for position in range(0, len(parts), 2):
        check = next((check for check, pattern in _CHECKS.items() if pattern.match(parts[position])), None)
        after = tuple(parts[position + 1 :])
        if check and not _RUNS_NOTHING.search(parts[position]) and after[:1] != ("&",):
            found[check] = after
    return found


def _failed(entry: Entry, after: tuple[str, ...]) -> bool:
    """The exit code decides only when it is the check's own: `| tail`, `|| true` and `;` replace it."""
    if not after or (set(after[::2]) == {"&&"} and not exited_badly(entry)):
        return exited_badly(entry)
    tail = entry.output[-TAIL_CHARS:].removeprefix(f"Exit code {entry.tool and entry.tool.exit_code}")
    if _FAILURE.search(tail):
        return True
    # A filter that matches nothing exits with 1.
    filtered = after[-1].startswith(("grep", "egrep", "rg"))
    return exited_badly(entry) and not filtered and not _SUCCESS.search(tail)
