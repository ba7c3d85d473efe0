from pathlib import Path
from typing import Annotated

import typer

from catchup.client import terminal
from catchup.client.commands.options import Json
from catchup.client.errors import Exit, Failure

app = typer.Typer()


@app.command()
def push(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Files or folders. By default, the agents' own folders.", readable=False),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Keep running, and send what is added.")] = False,
    share: Annotated[bool, typer.Option("--share", help="Share these sessions with the team.")] = False,
    as_json: Json = False,
) -> None:
    """Upload transcripts to the hub."""
    from catchup.client.collector import discovery, outcome
    from catchup.client.collector.collector import Collector

    if share and not paths:
        raise typer.BadParameter("--share needs a path, so that nothing is shared by accident.")
    roots = discovery.named_roots(paths) if paths else discovery.agent_roots()
    collector = Collector(roots, share=share, watching=watch)
    if watch:
        from catchup.client.collector import watching

        watching.watch(collector)
    collector.push()
    terminal.show(outcome.as_data(collector) if as_json else outcome.as_text(collector))
    if collector.tally.problems:
        raise typer.Exit(Exit.FAILED)


@app.command()
def exclude(
    project: Annotated[
        str | None, typer.Argument(help="A folder, or a project's name, which may hold wildcards.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Upload this project again.")] = False,
    as_json: Json = False,
) -> None:
    """Keep a project's sessions on this machine. With no project, list the excluded ones."""
    from catchup.client import exclusions

    rules = exclusions.load()
    if project:
        rule = exclusions.as_rule(project)
        if remove and rule not in rules:
            raise Failure(f"{rule} is not excluded. `catchup exclude` lists what is.")
        rules = [each for each in rules if each != rule] + ([] if remove else [rule])
        exclusions.save(rules)
    elif remove:
        raise typer.BadParameter("--remove needs a project.")
    if as_json:
        terminal.show({"excluded": rules})
    elif not project:
        terminal.say("\n".join(rules) or "No project is excluded.")
    elif remove:
        terminal.say(f"{rule} is no longer excluded.")
    else:
        terminal.say(f"{rule} is excluded. What the hub already has stays until `catchup purge` removes it.")
