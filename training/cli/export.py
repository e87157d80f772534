from pathlib import Path
from typing import Annotated

import typer

from app.cli.console import stdout


def export(
    model: Annotated[str, typer.Argument(help="A BERT, RoBERTa, DistilBERT or ELECTRA reader: hub name or folder.")],
    out: Annotated[Path, typer.Option(help="The bundle's folder.")],
) -> None:
    """Make a bundle of an extractive reader, and check it against torch."""
    from transformers import AutoModelForQuestionAnswering

    from training.export.checkpoints import load_checkpoint
    from training.export.transformer import READER_HEAD, export_transformer

    bundle = export_transformer(load_checkpoint(model, AutoModelForQuestionAnswering), READER_HEAD, out)
    difference = bundle.manifest.scores["max_logit_difference_from_torch"]
    stdout.print(f"Wrote {out}. Its logits are within {difference:.1e} of torch's.")
    stdout.print(f"Serve it with: medspan models use {out}")
