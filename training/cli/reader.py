from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.console import stdout


def reader(
    files: Annotated[list[Path], typer.Argument(help="BioASQ, SQuAD or MRQA files to adapt on.")],
    out: Annotated[Path, typer.Option(help="The bundle's folder.")],
    base: Annotated[str, typer.Option(help="A hub name or folder.")] = "deepset/tinyroberta-squad2",
    pretrain: Annotated[list[Path] | None, typer.Option(help="A file for an earlier stage. Repeatable.")] = None,
    pretrain_epochs: Annotated[int, typer.Option(min=1)] = 1,
    epochs: Annotated[int, typer.Option(min=1)] = 3,
    rank: Annotated[int, typer.Option(min=0, help="The LoRA rank; 0 trains every weight.")] = 16,
    learning_rate: Annotated[float | None, typer.Option(min=0, help="By default 2e-4, or 2e-5 at rank 0.")] = None,
    batch_size: Annotated[int, typer.Option(min=1, help="Questions a step.")] = 8,
    loss: Annotated[
        Literal["snippet", "question", "both"],
        typer.Option(help="Normalise per answer-bearing snippet, across a question's snippets, or take their mean."),
    ] = "both",
    variants: Annotated[bool, typer.Option(help="Count synonyms and abbreviations of the answer as right.")] = False,
    ideal_answers: Annotated[bool, typer.Option(help="Also read BioASQ's ideal answers as passages.")] = False,
    refusals: Annotated[int, typer.Option(min=0, help="How many on-topic unanswerable questions to add.")] = 0,
    teacher: Annotated[str | None, typer.Option(help="A larger reader, to fine-tune first and distil from.")] = None,
    members: Annotated[int, typer.Option(min=1, help="Average the weights of this many runs.")] = 1,
    strength: Annotated[float, typer.Option(min=0, max=1, help="The share of the learned change to keep.")] = 1.0,
    hold_out: Annotated[str | None, typer.Option(help="A fold to leave out, such as 2/5, for the reranker.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Fine-tune a reader. Run the same command again to resume it."""
    from app.evaluation.datasets import read_labelled
    from app.inference.catalogue import active_bundle
    from app.settings import Settings
    from app.text.terminology import Terminology
    from training.folds import Fold
    from training.readers.command import ReaderPlan, train_reader
    from training.readers.fine_tuning import Recipe

    settings = Settings()
    recipe = Recipe(rank, learning_rate or (2e-4 if rank else 2e-5), loss, batch_size, seed, members, strength)
    held_out = Fold.parse(hold_out) if hold_out else None
    train_reader(
        ReaderPlan(base, recipe, epochs, pretrain_epochs, variants, ideal_answers, refusals, teacher, held_out),
        questions=[question for path in files for question in read_labelled(path)],
        pretraining=[question for path in pretrain or [] for question in read_labelled(path)],
        terminology=Terminology(active_bundle("terminology", settings).file),
        out=out,
        checkpoints=settings.cache_dir / "checkpoints",
        training_data=[path.name for path in [*(pretrain or []), *files]],
    )
    stdout.print(f"Wrote {out}. Serve it with: medspan models use {out}")
