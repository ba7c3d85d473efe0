import io
import sys


def main() -> None:
    from catchup.client import terminal
    from catchup.client.commands import app
    from catchup.client.errors import Failure
    from catchup.server.commands import app as hub_commands

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    app.add_typer(hub_commands)
    try:
        app(prog_name="catchup")
    except Failure as failure:
        terminal.warn(failure)
        sys.exit(failure.exit_code)


if __name__ == "__main__":
    main()
