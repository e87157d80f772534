from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.console import stdout

if TYPE_CHECKING:
    from app.answering.finding import Finder
    from app.corpus.documents import Document
    from app.evaluation.datasets import LabelledQuestion
    from app.inference.bundle import Bundle

Files = Annotated[list[Path], typer.Argument(help="BioASQ files.")]
Out = Annotated[Path, typer.Option(help="The bundle's folder.")]
Data = Annotated[
    Path | None, typer.Option(help="The folder with pubmed/ and bioasq/, to learn from retrieved abstracts too.")
]


def classifier(files: Files, out: Out) -> None:
    """Train the classifier behind `type: auto`."""
    from training.kinds.classifier import train_classifier

    questions, finder = _prepare(files, out)
    _report(train_classifier(questions, finder.analyser, out, [path.name for path in files]))


def lister(files: Files, out: Out, data: Data = None) -> None:
    """Train the scorer of list items, for the reader in use."""
    from training.kinds.lister import read_lists, train_lister

    questions, finder = _prepare(files, out)
    readings = read_lists(questions, _abstracts(data), finder)
    _report(train_lister(readings, finder, out, [path.name for path in files]))


def summariser(files: Files, out: Out, data: Data = None) -> None:
    """Train the summariser on ideal answers."""
    from training.kinds.summariser import train_summariser

    questions, finder = _prepare(files, out)
    _report(train_summariser(questions, _abstracts(data), finder, out, [path.name for path in files]))


def _prepare(files: list[Path], out: Path) -> "tuple[list[LabelledQuestion], Finder]":
    from app.answering.finding import Finder
    from app.evaluation.datasets import read_labelled
    from app.settings import Settings
    from training.bundles import check_destination

    check_destination(out)
    return [question for path in files for question in read_labelled(path)], Finder(Settings())


def _abstracts(data: Path | None) -> "list[Document] | None":
    from training.selectors.pools import abstracts_for_training

    return abstracts_for_training(data) if data else None


def _report(bundle: "Bundle") -> None:
    stdout.print(", ".join(f"{name} {value:.3f}" for name, value in bundle.manifest.scores.items()))
    stdout.print(f"Wrote {bundle.folder}. Serve it with: medspan models use {bundle.folder}")
