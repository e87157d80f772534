from typing import Annotated

import typer

from training.cli.options import Out, announce


def export(
    model: Annotated[str, typer.Argument(help="A BERT, RoBERTa, DistilBERT or ELECTRA reader: hub name or folder.")],
    out: Out,
) -> None:
    """Make a bundle of a reader from the hub or a folder."""
    from transformers import AutoModelForQuestionAnswering

    from training.export.checkpoints import load_checkpoint
    from training.export.transformer import READER_HEAD, export_transformer

    announce(export_transformer(load_checkpoint(model, AutoModelForQuestionAnswering), READER_HEAD, out))
