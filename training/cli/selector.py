from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.console import stderr, stdout
from app.errors import InvalidInput

_PREPARING = "Retrieving abstracts and labelling sentences"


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
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
) -> None:
    """Train a sentence selector: on cheap features alone, on those and a cross-encoder, or RNN-S."""
    from app.settings import Settings
    from training.bundles import check_destination
    from training.selectors.material import Describer, training_material
    from training.selectors.recipes import cross_encoder_selector, feature_selector

    if rnn_s and (cross_encoder or epochs == 0):
        raise InvalidInput("option_unused", "--rnn-s trains a new model, so it takes no --cross-encoder or --epochs 0.")
    if answer_types and not rnn_s:
        raise InvalidInput("option_unused", "--answer-types applies only to --rnn-s.")
    check_destination(out)
    settings = Settings()
    describer = Describer(settings)
    if rnn_s:
        from training.selectors.recurrent import Recipe, train_rnn_s

        recipe = Recipe(rnn_s, answer_types, epochs or Recipe.epochs, seed)
        train_rnn_s(recipe, data, also or [], describer, out, settings.cache_dir / "checkpoints")
    elif cross_encoder:
        from training.selectors.cross_encoder import load_cross_encoder

        base = load_cross_encoder(cross_encoder)
        stderr.print(_PREPARING)
        material = training_material(data, also or [])
        cross_encoder_selector(material, describer, base, out, seed, 1 if epochs is None else epochs)
    else:
        stderr.print(_PREPARING)
        feature_selector(training_material(data, also or []), describer, out, seed)
    stdout.print(f"Wrote {out}. Serve it with: medspan models use {out}")
