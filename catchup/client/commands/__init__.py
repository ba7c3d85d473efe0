"""The client's commands. Each imports what it needs when it runs, so that all of them start quickly."""

from typing import Annotated

import typer

from catchup.client.commands import collecting, listing, machine, session

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (listing, session, collecting, machine):
    app.add_typer(module.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from catchup.version import describe

        print(f"catchup {describe()}")
        raise typer.Exit


@app.callback()
def catchup(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Who needs me, and what changed since I last looked? A hub for AI coding agents."""
