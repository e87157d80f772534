"""`medspan-train tagger` and `generator`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.console import stdout
from app.errors import InvalidInput

if TYPE_CHECKING:
    from app.corpus.documents import Document
    from app.evaluation.datasets import LabelledQuestion

Files = Annotated[list[Path], typer.Argument(help="BioASQ, SQuAD or MRQA files with your domain's questions.")]
Out = Annotated[Path, typer.Option(help="The bundle's folder.")]
Base = Annotated[str, typer.Option(help="A hub name or folder.")]
General = Annotated[list[Path] | None, typer.Option(help="A file of general questions, such as SQuAD. Repeatable.")]
HeldOut = Annotated[
    list[Path] | None, typer.Option(help="A BioASQ file whose cited articles must stay unseen. Repeatable.")
]
Repeats = Annotated[int, typer.Option(min=1, help="How often an epoch shows each of the domain's examples.")]
Count = Annotated[int, typer.Option(min=1)]
Rate = Annotated[float, typer.Option(min=0)]
Minutes = Annotated[float | None, typer.Option(min=0.01, help="End the training after this long.")]
Seed = Annotated[int, typer.Option(min=0)]


def tagger(
    files: Files,
    out: Out,
    articles: Annotated[
        list[Path],
        typer.Option(help="Unlabelled literature, for the biomedical word list and for sentences nobody asked about."),
    ],
    general_words: Annotated[
        Path,
        typer.Option(help="Everyday words, one at the start of each line, as in GloVe.", exists=True, dir_okay=False),
    ],
    general: General = None,
    held_out: HeldOut = None,
    base: Base = "deepset/tinyroberta-squad2",
    repeats: Repeats = 2,
    epochs: Count = 1,
    rank: Count = 8,
    learning_rate: Rate = 1e-3,
    batch_size: Count = 128,
    minutes: Minutes = None,
    seed: Seed = 0,
) -> None:
    """Train the tagger that proposes answers. Run the same command again to resume it."""
    from app.inference.catalogue import active_bundle
    from app.settings import Settings
    from app.text.terminology import Terminology
    from training.adapter_plan import AdapterPlan
    from training.taggers.command import train_tagger

    settings, unseen = Settings(), _cited_by(held_out)
    checkpoints = settings.cache_dir / "checkpoints"
    train_tagger(
        AdapterPlan(base, rank, learning_rate, batch_size, epochs, repeats, seed, checkpoints, minutes),
        *_questions(files, general, unseen),
        articles=list(_articles(articles, unseen)),
        general_words=general_words,
        terminology=Terminology(active_bundle("terminology", settings).file),
        out=out,
        training_data=[path.name for path in [*(general or []), *files, *articles, general_words]],
    )
    stdout.print(f"Wrote {out}. Serve it with: medspan models use {out}")


def generator(
    files: Files,
    out: Out,
    general: General = None,
    held_out: HeldOut = None,
    base: Base = "google/flan-t5-base",
    repeats: Repeats = 2,
    epochs: Count = 2,
    rank: Count = 4,
    learning_rate: Rate = 2e-3,
    batch_size: Count = 128,
    minutes: Minutes = None,
    seed: Seed = 0,
) -> None:
    """Teach flan-t5 to write questions. Run the same command again to resume it."""
    from app.settings import Settings
    from training.adapter_plan import AdapterPlan
    from training.generators.command import train_generator

    checkpoints = Settings().cache_dir / "checkpoints"
    train_generator(
        AdapterPlan(base, rank, learning_rate, batch_size, epochs, repeats, seed, checkpoints, minutes),
        *_questions(files, general, _cited_by(held_out)),
        out=out,
        training_data=[path.name for path in [*(general or []), *files]],
    )
    stdout.print(f"Wrote {out}. Serve it with: medspan models use {out}")


def _cited_by(files: list[Path] | None) -> set[str]:
    from app.evaluation.datasets import read_labelled
    from training.answer_places import cited_pmids

    return cited_pmids(question for path in files or [] for question in read_labelled(path))


def _questions(
    files: list[Path], general_files: list[Path] | None, unseen: set[str]
) -> tuple[list["LabelledQuestion"], list["LabelledQuestion"]]:
    from app.evaluation.datasets import read_labelled
    from training.answer_places import answer_places, factoids_apart_from

    domain, general = (
        factoids_apart_from((question for path in paths for question in read_labelled(path)), unseen)
        for paths in (files, general_files or [])
    )
    if not any(map(answer_places, domain)):
        raise InvalidInput("nothing_to_learn", "No factoid question in these files has its answer in its passages.")
    return domain, general


def _articles(paths: list[Path], unseen: set[str]) -> Iterator["Document"]:
    from app.corpus.documents import Document
    from app.corpus.formats import read_sources

    return (
        each for each in read_sources(paths) if isinstance(each, Document) and each.metadata.get("pmid") not in unseen
    )
