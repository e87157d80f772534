from pathlib import Path
from typing import Annotated

import typer

from training.cli.options import Count, Minutes, Out, Seed, announce


def judge(
    data: Annotated[
        Path,
        typer.Argument(
            help="The folder that holds bioasq/, pubmed/, pubmedqa/ and scifact/.", exists=True, file_okay=False
        ),
    ],
    out: Out,
    also: Annotated[
        list[Path] | None, typer.Option(help="A BioASQ file with yes/no questions of your own. Repeatable.")
    ] = None,
    base: Annotated[
        str, typer.Option(help="A model of the flan-t5 family: hub name or folder.")
    ] = "google/flan-t5-base",
    epochs: Count = 1,
    rank: Count = 8,
    learning_rate: Annotated[float, typer.Option(min=0)] = 1e-3,
    batch_size: Count = 16,
    minutes: Minutes = None,
    seed: Seed = 0,
) -> None:
    """Train and calibrate the judge of yes/no questions. Run the same command again to resume it."""
    from app.settings import Settings
    from training.judges.command import train_judge
    from training.plan import Plan

    plan = Plan(
        learning_rate=learning_rate, batch_size=batch_size, epochs=epochs, minutes=minutes, rank=rank, seed=seed
    )
    announce(train_judge(base, plan, data, also or [], out, Settings()))
