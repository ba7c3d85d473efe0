"""Any command that reads a prompt on stdin and prints the reply."""

import shlex
import shutil
from pathlib import Path

from summaries_app.backends.base import Backend, Choice, Prompt, Reply, UnusableSetting
from summaries_app.backends.clis import base, process


class Custom(Backend):
    name = "custom"
    label = "A custom command"
    connection = ("command",)
    needs_model = False
    lists_models = False
    efforts = ("low", "medium", "high")

    def destination(self, choice: Choice) -> str:
        return f"the command {Path(_command(choice)[0]).name}"

    async def complete(self, choice: Choice, prompt: Prompt) -> Reply:
        command = _command(choice)
        stdin = f"{prompt.system}\n\n{base.with_schema(prompt)}"
        with process.scratch() as folder:
            finished = await process.run(command, folder, variables={}, stdin=stdin)
        if finished.status:
            raise base.failure("The custom command", finished)
        return base.unfenced(Reply(finished.stdout, choice.model or Path(command[0]).name))


def _command(choice: Choice) -> list[str]:
    """It is split before it is filled in, so a value never becomes a second argument."""
    setting = "The custom command (CATCHUP_MODEL_COMMAND)"
    try:
        words = shlex.split(choice.command)
    except ValueError as error:
        raise UnusableSetting(f"{setting} cannot be read: {error}.") from None
    if not words:
        raise UnusableSetting(f"{setting} is empty.")
    program = shutil.which(Path(words[0]).expanduser())
    if program is None:
        raise UnusableSetting(f"{setting} names a program that the hub cannot find or run.")
    filled = (word.replace("{model}", choice.model).replace("{effort}", choice.effort) for word in words[1:])
    return [str(Path(program).absolute()), *filled]
