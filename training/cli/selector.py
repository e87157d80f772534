from pathlib import Path
from typing import Annotated

import typer

from app.cli.console import stderr, stdout


def selector(
    data: Annotated[
        Path, typer.Argument(help="The folder that holds bioasq/, pubmed/ and trecqa/.", exists=True, file_okay=False)
    ],
    out: Annotated[Path, typer.Option(help="The bundle folder to write.")],
    cross_encoder: Annotated[
        str | None, typer.Option(help="A BERT cross-encoder to build on: hub name or folder.")
    ] = None,
    also: Annotated[
        list[Path] | None, typer.Option(help="A BioASQ, SQuAD or MRQA file of your own to learn from. Repeatable.")
    ] = None,
    epochs: Annotated[int, typer.Option(help="Of the cross-encoder; 0 leaves it as it is.", min=0)] = 1,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
) -> None:
    """Train a sentence selector: on cheap features alone, or on those and a cross-encoder."""
    from app.settings import Settings
    from training.bundles import check_destination
    from training.selectors.material import Describer, training_material
    from training.selectors.recipes import cross_encoder_selector, feature_selector

    check_destination(out)
    describer = Describer(Settings())
    base = None
    if cross_encoder:
        from training.selectors.cross_encoder import load_cross_encoder

        base = load_cross_encoder(cross_encoder)
    stderr.print("Retrieving abstracts and labelling sentences")
    material = training_material(data, also or [])
    if base:
        cross_encoder_selector(material, describer, base, out, seed, epochs)
    else:
        feature_selector(material, describer, out, seed)
    stdout.print(f"Wrote {out}. Serve it with: medspan models use {out}")
