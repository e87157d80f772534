from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.console import stderr
from app.errors import InvalidInput
from training.cli.options import Out, Seed, announce, refuse_options

_PREPARING = "Retrieving abstracts and labelling sentences"


def selector(
    data: Annotated[
        Path, typer.Argument(help="The folder that holds bioasq/, pubmed/ and trecqa/.", exists=True, file_okay=False)
    ],
    out: Out,
    cross_encoder: Annotated[
        str | None, typer.Option(help="A BERT cross-encoder to build on: hub name or folder.")
    ] = None,
    also: Annotated[
        list[Path] | None, typer.Option(help="A BioASQ, SQuAD or MRQA file of your own to learn from. Repeatable.")
    ] = None,
    rnn_s: Annotated[
        Path | None, typer.Option(metavar="VECTORS", help="Train RNN-S over these word vectors, on TrecQA and --also.")
    ] = None,
    answer_types: Annotated[
        Literal["single", "different", "max-different"] | None,
        typer.Option(
            help="RNN-S: how to replace entities of the expected answer type. By default it reads plain words."
        ),
    ] = None,
    epochs: Annotated[
        int | None,
        typer.Option(help="By default 4 for RNN-S and 1 for a cross-encoder, which 0 leaves as it is.", min=0),
    ] = None,
    seed: Seed = 0,
) -> None:
    """Train a sentence selector. It reads cheap features alone, or those and a cross-encoder, or is RNN-S."""
    from app.settings import Settings
    from training.bundles import check_destination
    from training.resuming import checkpoint_folder
    from training.selectors.material import Describer, training_material
    from training.selectors.recipes import cross_encoder_selector, feature_selector

    if rnn_s and (cross_encoder or epochs == 0):
        raise InvalidInput("option_unused", "--rnn-s trains a new model, so it takes no --cross-encoder or --epochs 0.")
    refuse_options("--rnn-s", answer_types=answer_types and not rnn_s)
    refuse_options("--rnn-s and --cross-encoder", epochs=epochs and not (rnn_s or cross_encoder))
    check_destination(out)
    describer = Describer(Settings())
    if rnn_s:
        from training.selectors.recurrent import Recipe, train_rnn_s

        recipe = Recipe(rnn_s, answer_types, epochs or Recipe.epochs, seed)
        bundle = train_rnn_s(recipe, data, also or [], describer, out, checkpoint_folder())
    elif cross_encoder:
        from training.selectors.cross_encoder import load_cross_encoder

        base = load_cross_encoder(cross_encoder)
        stderr.print(_PREPARING)
        material = training_material(data, also or [])
        bundle = cross_encoder_selector(material, describer, base, out, seed, 1 if epochs is None else epochs)
    else:
        stderr.print(_PREPARING)
        bundle = feature_selector(training_material(data, also or []), describer, out, seed)
    announce(bundle)
