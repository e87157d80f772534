"""The `medspan` command. Commands import their heavy dependencies when they run, which keeps `--help` quick."""

import typer

from app.cli.console import run_command

cli = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@cli.callback()
def _about() -> None:
    """Answer biomedical questions from your own literature, with exact quotes as evidence."""


def main() -> None:
    run_command(cli)
