"""The client's commands. Each imports what it needs when it runs, so that all of them start quickly."""

import typer

from catchup.client.commands import collecting, machine

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
app.add_typer(collecting.app)
app.add_typer(machine.app)
