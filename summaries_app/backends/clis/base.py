"""What the agents' CLIs have in common when they are used as a text function."""

import json
import os
import re
import shutil
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from summaries_app.backends import failures
from summaries_app.backends.base import Backend, Choice, ModelError, Prompt, Reply, UnusableSetting
from summaries_app.backends.clis import process

T = TypeVar("T")

HTTP_STATUS = re.compile(r"(?im)(?:^|status:? |error: |code\W+|HTTP )([45][0-9][0-9])\b")
SIGNED_OUT = re.compile(r"(?i)not logged in|/login|no (api key|authentication)|auth method")
UNKNOWN_FLAG = re.compile(r"(?i)unknown (option|argument)|unexpected argument")
CODE_FENCE = re.compile(r"```(?:json)?\n(.*)```", re.DOTALL)


class Cli(Backend):
    """`name` is also the program's."""

    # The CLI's own variables, which it gets from the hub's environment.
    own_variables: re.Pattern[str]
    # Files by which a project can choose a provider, and the words in them that do.
    project_files: tuple[str, ...] = ()
    routing: tuple[str, ...] = ()

    @abstractmethod
    def provider(self, choice: Choice) -> str:
        """Whom the CLI is set up to call."""

    @abstractmethod
    def cheap_model(self) -> str: ...

    @property
    def is_installed(self) -> bool:
        return shutil.which(self.name) is not None

    def destination(self, choice: Choice) -> str:
        if not self.is_installed:
            raise UnusableSetting(
                f"The back end is {self.label}, but `{self.name}` is not on the hub's PATH."
            )
        return f"{self.provider(choice)}, through {self.label}"

    def project_override(self, cwd: str) -> Path | None:
        """The file in which a project chooses its own provider, which a call from outside would pass over."""
        folders = {Path(cwd), *Path(cwd).parents} - {Path.home()} if Path(cwd).is_absolute() else set()
        for path in (folder / name for folder in folders for name in self.project_files):
            with suppress(OSError):
                if path.is_file() and any(word.encode() in path.read_bytes() for word in self.routing):
                    return path
        return None

    async def run(
        self, arguments: Sequence[str], folder: Path, variables: Mapping[str, str], stdin: str = ""
    ) -> process.Finished:
        variables = {**process.inherited(self.own_variables), **variables}
        return await process.run([self.name, *arguments], folder, variables=variables, stdin=stdin)

    def failure(self, finished: process.Finished, detail: str = "", status: int | None = None) -> ModelError:
        return failure(self.label, finished, detail, status)


def failure(
    source: str, finished: process.Finished, detail: str = "", status: int | None = None
) -> ModelError:
    detail = detail or finished.stderr[-2000:]
    if not status and (found := HTTP_STATUS.search(detail)):
        status = int(found[1])
    if status or failures.TOO_LONG.search(detail):
        return failures.explain(source, status or 400, detail)
    if SIGNED_OUT.search(detail):
        return ModelError(f"{source} is not signed in on the hub's machine.", permanent=True, detail=detail)
    if UNKNOWN_FLAG.search(detail):
        return ModelError(
            f"{source} lacks an option that Catchup needs. Update it.", permanent=True, detail=detail
        )
    message = f"{source} gave no answer (exit status {finished.status})."
    return ModelError(message, permanent=finished.status == 127, detail=detail)


def with_schema(prompt: Prompt) -> str:
    """For a CLI that takes no schema. Its first line also keeps the text from being read as a /command."""
    schema = json.dumps(prompt.schema, separators=(",", ":"))
    return f"Reply with one JSON object in this JSON Schema, and nothing else: {schema}\n\n{prompt.text}"


def unfenced(reply: Reply) -> Reply:
    """A model that is only asked for JSON often writes it as a code block."""
    fenced = CODE_FENCE.fullmatch(reply.text.strip())
    return msgspec.structs.replace(reply, text=(fenced[1] if fenced else reply.text).strip())


def records(lines: Iterable[str], into: type[T]) -> Iterator[T]:
    """The lines that are JSON of this shape. A CLI prints warnings and other events among them."""
    for line in lines:
        with suppress(msgspec.DecodeError):
            yield msgspec.json.decode(line, type=into)


def config_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()


def _json_with_comments(text: str) -> Any:
    return json.loads(re.sub(r'(?s)("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', r"\1", text).strip() or "{}")


def read_config(path: Path, into: type[T], parse: Callable[[str], Any] = _json_with_comments) -> T:
    """One that cannot be read may name a provider, so nothing is sent until it can."""
    try:
        return msgspec.convert(parse(path.read_text(encoding="utf-8-sig")), into)
    except FileNotFoundError:
        return msgspec.convert({}, into)
    except (OSError, ValueError):
        raise UnusableSetting(f"{path} cannot be read, so the provider it sets is unknown.") from None


def link(names: Iterable[str], source: Path, folder: Path) -> None:
    """Lend a throwaway home the person's sign-in. A refreshed token is written back through the link."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        if (source / name).exists():
            (folder / name).symlink_to(source / name)


def host(url: str) -> str:
    return (
        url.partition("://")[2].partition("/")[0].partition("?")[0].rpartition("@")[2] or "a custom address"
    )


def is_on(value: object) -> bool:
    return str(value).lower() in ("1", "true", "yes", "on")
