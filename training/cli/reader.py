from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.console import stdout
from app.errors import InvalidInput

_BASE = "deepset/tinyroberta-squad2"


def reader(
    files: Annotated[list[Path], typer.Argument(help="BioASQ, SQuAD or MRQA files to adapt on.")],
    out: Annotated[Path, typer.Option(help="The bundle's folder.")],
    base: Annotated[
        str | None, typer.Option(help=f"A hub name or folder, by default {_BASE}; or a recurrent bundle to go on from.")
    ] = None,
    pretrain: Annotated[list[Path] | None, typer.Option(help="A file for an earlier stage. Repeatable.")] = None,
    pretrain_epochs: Annotated[int, typer.Option(min=1)] = 1,
    epochs: Annotated[int, typer.Option(min=1)] = 3,
    rank: Annotated[int, typer.Option(min=0, help="The LoRA rank; 0 trains every weight.")] = 16,
    learning_rate: Annotated[
        float | None, typer.Option(min=0, help="By default 2e-4; 2e-5 at rank 0; recurrent, 2e-3.")
    ] = None,
    batch_size: Annotated[int, typer.Option(min=1, help="Questions a step.")] = 8,
    loss: Annotated[
        Literal["snippet", "question", "both", "open"] | None,
        typer.Option(
            help="Normalise per answer-bearing snippet, across a question's snippets, or by default take their mean. "
            "`open` is PSPR's, and its default."
        ),
    ] = None,
    variants: Annotated[bool, typer.Option(help="Count synonyms and abbreviations of the answer as right.")] = False,
    ideal_answers: Annotated[bool, typer.Option(help="Also read BioASQ's ideal answers as passages.")] = False,
    refusals: Annotated[int, typer.Option(min=0, help="How many on-topic unanswerable questions to add.")] = 0,
    teacher: Annotated[str | None, typer.Option(help="A larger reader, to fine-tune first and distil from.")] = None,
    members: Annotated[int, typer.Option(min=1, help="Average the weights of this many runs.")] = 1,
    strength: Annotated[float, typer.Option(min=0, max=1, help="The share of the learned change to keep.")] = 1.0,
    hold_out: Annotated[str | None, typer.Option(help="A fold to leave out, such as 2/5, for the reranker.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    architecture: Annotated[
        str, typer.Option(help="`transformer`, or a recurrent reader: `fastqa`, `drqa` or `pspr`.")
    ] = "transformer",
    vectors: Annotated[Path | None, typer.Option(help="Recurrent: the word vectors of a new model.")] = None,
    hidden: Annotated[int, typer.Option(min=1, help="Recurrent: the size of a new model's LSTMs.")] = 100,
    synthetic: Annotated[
        list[Path] | None, typer.Option(help="Recurrent: generated pairs, for one batch in four. Repeatable.")
    ] = None,
) -> None:
    """Fine-tune a reader. Run the same command again to resume it."""
    from app.evaluation.datasets import read_labelled
    from app.inference.catalogue import active_bundle
    from app.settings import Settings
    from app.text.terminology import Terminology
    from training.folds import Fold

    settings = Settings()
    loss = loss or ("open" if architecture.lower() == "pspr" else "both")
    questions, pretraining, generated = (
        [question for path in paths or [] for question in read_labelled(path)] for paths in (files, pretrain, synthetic)
    )
    terminology = Terminology(active_bundle("terminology", settings).file)
    checkpoints = settings.cache_dir / "checkpoints"
    training_data = [path.name for path in [*(pretrain or []), *files, *(synthetic or [])]]
    if architecture.lower() == "transformer":
        from training.readers.command import ReaderPlan, train_reader
        from training.readers.fine_tuning import Recipe

        refuse_options("a recurrent --architecture", vectors=vectors, synthetic=synthetic)
        recipe = Recipe(rank, learning_rate or (2e-4 if rank else 2e-5), loss, batch_size, seed, members, strength)
        held_out = Fold.parse(hold_out) if hold_out else None
        plan = ReaderPlan(
            base or _BASE, recipe, epochs, pretrain_epochs, variants, ideal_answers, refusals, teacher, held_out
        )
        train_reader(plan, questions, pretraining, terminology, out, checkpoints, training_data)
    else:
        from training.recurrent.plan import Plan, Start
        from training.recurrent.readers import Material, train_recurrent_reader

        refuse_options(
            "a transformer",
            ideal_answers=ideal_answers,
            refusals=refusals,
            teacher=teacher,
            hold_out=hold_out,
            members=members > 1,
            strength=strength < 1,
        )
        train_recurrent_reader(
            Start(architecture.lower(), vectors, base, hidden, seed),
            Plan(learning_rate or 2e-3, batch_size, epochs, seed, checkpoints),
            Material(questions, pretraining, pretrain_epochs, generated, terminology if variants else None, loss),
            out,
            training_data,
        )
    stdout.print(f"Wrote {out}. Serve it with: medspan models use {out}")


def refuse_options(needed: str, **given: object) -> None:
    """An option that would do nothing is a mistake worth hearing of before hours of training."""
    for name in (name for name, value in given.items() if value):
        raise InvalidInput("option_unused", f"--{name.replace('_', '-')} applies only to {needed}.")
