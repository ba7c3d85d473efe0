def main() -> None:
    from catchup.client.commands import app
    from catchup.server.commands import app as hub_commands

    app.add_typer(hub_commands)
    app(prog_name="catchup")


if __name__ == "__main__":
    main()
