from pathlib import Path
from typing import Annotated, Literal

import typer

from training.cli.options import Count, Files, Out, Seed, announce, refuse_options, terminology_in_use

_BASE = "deepset/tinyroberta-squad2"


def reader(
    files: Files,
    out: Out,
    base: Annotated[
        str | None, typer.Option(help=f"A hub name or folder, by default {_BASE}; or a bundle to go on from.")
    ] = None,
    pretrain: Annotated[list[Path] | None, typer.Option(help="A file for an earlier stage. Repeatable.")] = None,
    pretrain_epochs: Count = 1,
    epochs: Count = 3,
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
    seed: Seed = 0,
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
    from training.files import read_questions
    from training.folds import Fold

    loss = loss or ("open" if architecture.lower() == "pspr" else "both")
    questions, pretraining, generated = map(read_questions, (files, pretrain, synthetic))
    terminology = terminology_in_use()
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
        bundle = train_reader(plan, questions, pretraining, terminology, out, training_data)
    else:
        from training.plan import Plan
        from training.recurrent.readers import Material, train_recurrent_reader
        from training.recurrent.start import Start

        refuse_options(
            "a transformer",
            ideal_answers=ideal_answers,
            refusals=refusals,
            teacher=teacher,
            hold_out=hold_out,
            members=members > 1,
            strength=strength < 1,
        )
        bundle = train_recurrent_reader(
            Start(architecture.lower(), vectors, base, hidden, seed),
            Plan(learning_rate=learning_rate or 2e-3, batch_size=batch_size, epochs=epochs, seed=seed),
            Material(questions, pretraining, pretrain_epochs, generated, terminology if variants else None, loss),
            out,
            training_data,
        )
    announce(bundle)
