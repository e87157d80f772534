"""`medspan-train tagger` and `generator`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.console import stdout
from app.errors import InvalidInput
from training.cli.reader import refuse_options

if TYPE_CHECKING:
    from app.corpus.documents import Document
    from app.evaluation.datasets import LabelledQuestion

Files = Annotated[list[Path], typer.Argument(help="BioASQ, SQuAD or MRQA files with your domain's questions.")]
Out = Annotated[Path, typer.Option(help="The bundle's folder.")]
Architecture = Annotated[Literal["transformer", "bilstm"], typer.Option(case_sensitive=False)]
Base = Annotated[
    str | None,
    typer.Option(help="A hub name or folder in place of the shipped model's base; or a BiLSTM bundle to go on from."),
]
WordVectors = Annotated[Path | None, typer.Option(help="BiLSTM: the word vectors of a new model.")]
Hidden = Annotated[int, typer.Option(min=1, help="BiLSTM: the size of a new model's LSTMs.")]
General = Annotated[list[Path] | None, typer.Option(help="A file of general questions, such as SQuAD. Repeatable.")]
HeldOut = Annotated[
    list[Path] | None, typer.Option(help="A BioASQ file whose cited articles must stay unseen. Repeatable.")
]
Repeats = Annotated[int, typer.Option(min=1, help="How often an epoch shows each of the domain's examples.")]
Count = Annotated[int, typer.Option(min=1)]
Rate = Annotated[float | None, typer.Option(min=0, help="By default, one that suits the architecture.")]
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
    base: Base = None,
    repeats: Repeats = 2,
    epochs: Count = 1,
    rank: Count = 8,
    learning_rate: Rate = None,
    batch_size: Count = 128,
    minutes: Minutes = None,
    seed: Seed = 0,
    architecture: Architecture = "transformer",
    vectors: WordVectors = None,
    hidden: Hidden = 100,
) -> None:
    """Train the tagger that proposes answers. Run the same command again to resume it."""
    from app.inference.catalogue import active_bundle
    from app.settings import Settings
    from app.text.terminology import Terminology

    settings, unseen = Settings(), _cited_by(held_out)
    checkpoints = settings.cache_dir / "checkpoints"
    if architecture == "bilstm":
        from training.recurrent.plan import Plan, Start
        from training.taggers.bilstm import train_bilstm_tagger

        plan = Plan(learning_rate or 5e-3, batch_size, epochs, seed, checkpoints, None, minutes, repeats)
        train = partial(train_bilstm_tagger, Start(architecture, vectors, base, hidden, seed), plan)
    else:
        from training.adapter_plan import AdapterPlan
        from training.taggers.command import train_tagger

        refuse_options("--architecture bilstm", vectors=vectors)
        base, rate = base or "deepset/tinyroberta-squad2", learning_rate or 1e-3
        train = partial(
            train_tagger, AdapterPlan(base, rank, rate, batch_size, epochs, repeats, seed, checkpoints, minutes)
        )
    train(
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
    base: Base = None,
    repeats: Repeats = 2,
    epochs: Count = 2,
    rank: Count = 4,
    learning_rate: Rate = None,
    batch_size: Count = 128,
    minutes: Minutes = None,
    seed: Seed = 0,
    architecture: Architecture = "transformer",
    vectors: WordVectors = None,
    hidden: Hidden = 100,
    context: Annotated[
        Literal["sentences", "paragraph"] | None,
        typer.Option(help="BiLSTM: it reads the answer's sentence and the one before (the default), or the paragraph."),
    ] = None,
) -> None:
    """Teach flan-t5 or a BiLSTM to write questions. Run the same command again to resume it."""
    from app.settings import Settings

    checkpoints = Settings().cache_dir / "checkpoints"
    if architecture == "bilstm":
        from training.generators.bilstm import train_bilstm_generator
        from training.recurrent.plan import Plan, Start

        plan = Plan(learning_rate or 6e-3, batch_size, epochs, seed, checkpoints, None, minutes, repeats)
        start = Start(architecture, vectors, base, hidden, seed)
        train = partial(train_bilstm_generator, start, plan, context or "sentences")
    else:
        from training.adapter_plan import AdapterPlan
        from training.generators.command import train_generator

        refuse_options("--architecture bilstm", vectors=vectors, context=context)
        base, rate = base or "google/flan-t5-base", learning_rate or 2e-3
        train = partial(
            train_generator, AdapterPlan(base, rank, rate, batch_size, epochs, repeats, seed, checkpoints, minutes)
        )
    train(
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
