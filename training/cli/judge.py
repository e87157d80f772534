from pathlib import Path
from typing import Annotated

import typer

from app.cli.console import stdout
from training.cli.synthesis import Count, Minutes, Out, Seed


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
    from training.adapter_plan import AdapterPlan
    from training.judges.command import train_judge

    settings = Settings()
    plan = AdapterPlan(
        base, rank, learning_rate, batch_size, epochs, 1, seed, settings.cache_dir / "checkpoints", minutes
    )
    train_judge(plan, data, also or [], out, settings)
    stdout.print(f"Wrote {out}. Serve it with: medspan models use {out}")
