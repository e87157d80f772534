"""The `medspan-train` command. Commands import torch when they run, which keeps `--help` quick."""

import typer

from app.cli.console import run_command
from training.cli.export import export

cli = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@cli.callback()
def _about() -> None:
    """Train medspan's models and export them as bundles."""


cli.command()(export)


def main() -> None:
    run_command(cli)
