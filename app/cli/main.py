"""The `medspan` command. Commands import their heavy dependencies when they run, which keeps `--help` quick."""

import atexit
import gc
import os

import typer

from app.cli.ask import ask
from app.cli.backup import backup, restore
from app.cli.collections import collections, export, reindex
from app.cli.console import run_command
from app.cli.evaluate import evaluate
from app.cli.generate import generate_qa
from app.cli.ingest import ingest
from app.cli.models import models
from app.cli.predict import predict
from app.cli.serve import serve
from app.cli.table import table
from app.cli.worker import worker

# Plain help: rich's would double the time that `--help` takes.
cli = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@cli.callback()
def _about() -> None:
    """Answer biomedical questions from your own literature, with exact quotes as evidence."""


cli.command()(serve)
cli.command()(ingest)
cli.command()(ask)
cli.command()(table)
cli.command()(evaluate)
cli.command()(predict)
cli.command()(generate_qa)
cli.command()(collections)
cli.command()(export)
cli.command()(reindex)
cli.command()(backup)
cli.command()(restore)
cli.command()(worker)
cli.add_typer(models, name="models")


def main() -> None:
    # NumPy would start a thread for each of the host's cores, even in a container that may use two.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Collecting garbage among the imported modules, while they load and again at exit, is a fifth of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    run_command(cli)
