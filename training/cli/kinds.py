from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from training.cli.options import Abstracts, Out, announce

if TYPE_CHECKING:
    from app.answering.finding import Finder
    from app.corpus.documents import Document
    from app.evaluation.datasets import LabelledQuestion

Files = Annotated[list[Path], typer.Argument(help="BioASQ files.")]


def classifier(files: Files, out: Out) -> None:
    """Train the classifier behind `type: auto`."""
    from training.kinds.classifier import train_classifier

    questions, finder = _prepare(files, out)
    announce(train_classifier(questions, finder.analyser, out, [path.name for path in files]))


def lister(files: Files, out: Out, data: Abstracts = None) -> None:
    """Train the scorer of list items, for the reader in use."""
    from training.kinds.lister import read_lists, train_lister

    questions, finder = _prepare(files, out)
    readings = read_lists(questions, _abstracts(data), finder)
    announce(train_lister(readings, finder, out, [path.name for path in files]))


def summariser(files: Files, out: Out, data: Abstracts = None) -> None:
    """Train the summariser on ideal answers."""
    from training.kinds.summariser import train_summariser

    questions, finder = _prepare(files, out)
    announce(train_summariser(questions, _abstracts(data), finder, out, [path.name for path in files]))


def _prepare(files: list[Path], out: Path) -> "tuple[list[LabelledQuestion], Finder]":
    from app.answering.finding import Finder
    from app.settings import Settings
    from training.bundles import check_destination
    from training.files import read_questions

    check_destination(out)
    return read_questions(files), Finder(Settings())


def _abstracts(data: Path | None) -> "list[Document] | None":
    from training.data_folder import abstracts_for_training

    return abstracts_for_training(data) if data else None
