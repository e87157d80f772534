from typing import Annotated, Literal

import typer

from app.cli.console import stdout
from training.cli.options import Abstracts, Files, Out, Seed, announce


def reranker(
    files: Files,
    out: Out,
    fold_reader: Annotated[
        list[str] | None,
        typer.Option(help="If the reader in use was trained on FILES: each of its `--hold-out` twins. Repeatable."),
    ] = None,
    data: Abstracts = None,
    algorithm: Literal["listwise", "adaboost", "random-forest", "mlp", "gradient-boosting"] = "listwise",
    without: Annotated[list[str] | None, typer.Option(help="A feature group to leave out. Repeatable.")] = None,
    compare: Annotated[bool, typer.Option(help="Print a table of every algorithm and ablation.")] = False,
    seed: Seed = 0,
) -> None:
    """Train a reranker, calibrated for the reader in use. Run it again to resume."""
    from app.answering.reranking.features import FEATURE_GROUPS
    from app.errors import InvalidInput
    from app.inference.catalogue import active_bundle, find_bundle
    from app.settings import Settings
    from training.data_folder import abstracts_for_training
    from training.files import read_questions
    from training.rerankers.command import fit_reranker

    groups = [group for group in FEATURE_GROUPS if group not in (without or [])]
    if not groups or not set(without or []) <= set(FEATURE_GROUPS):
        raise typer.BadParameter(f"--without takes some of: {', '.join(FEATURE_GROUPS)}")
    settings = Settings()
    reader = active_bundle("reader", settings)
    if not fold_reader and (seen := sorted({path.name for path in files} & set(reader.manifest.training_data))):
        raise InvalidInput(
            "reader_has_seen_questions",
            f"{reader.name} was trained on {seen[0]}, so its answers there would mislead the reranker. "
            "Use other questions, or give --fold-reader.",
        )
    bundle = fit_reranker(
        read_questions(files),
        settings,
        out,
        fold_readers=[find_bundle(name) for name in fold_reader or []],
        distractors=abstracts_for_training(data) if data else None,
        algorithm=algorithm,
        groups=groups,
        seed=seed,
        compare=compare,
        training_data=[path.name for path in files],
    )
    stdout.print(f"Calibrated for {reader.name}.")
    announce(bundle)
