"""The `medspan-train` command. Commands import torch when they run, which keeps `--help` quick."""

import typer

from app.cli.console import run_command
from app.errors import Unavailable
from training.cli.adapt import adapt
from training.cli.embeddings import embeddings, word2vec
from training.cli.export import export
from training.cli.judge import judge
from training.cli.kinds import classifier, lister, summariser
from training.cli.reader import reader
from training.cli.reranker import reranker
from training.cli.selector import selector
from training.cli.synthesis import Generator, Tagger
from training.cli.terminology import analyser, annotate, terminology

# Plain help: rich's would double the time that `--help` takes.
cli = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@cli.callback()
def _about() -> None:
    """Train medspan's models and export them as bundles."""


cli.command()(export)
cli.command()(embeddings)
cli.command()(word2vec)
cli.command()(Tagger)
cli.command()(Generator)
cli.command()(adapt)
cli.command()(selector)
cli.command()(reader)
cli.command()(reranker)
cli.command()(judge)
cli.command()(classifier)
cli.command()(lister)
cli.command()(summariser)
cli.command()(terminology)
cli.command()(annotate)
cli.command()(analyser)


def _run(standalone_mode: bool) -> object:
    try:
        return cli(standalone_mode=standalone_mode)
    except ModuleNotFoundError as error:
        raise Unavailable(
            "train_extra_missing",
            f"This command needs {error.name}, from the `train` extra. In medspan's folder: pip install '.[train]'",
        ) from error


def main() -> None:
    run_command(_run)
