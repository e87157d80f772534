from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.console import stdout


def reranker(
    files: Annotated[list[Path], typer.Argument(help="BioASQ, SQuAD or MRQA files.")],
    out: Annotated[Path, typer.Option(help="The bundle's folder.")],
    fold_reader: Annotated[
        list[str] | None,
        typer.Option(help="If the reader in use was trained on FILES: each of its `--hold-out` twins. Repeatable."),
    ] = None,
    data: Annotated[
        Path | None, typer.Option(help="The folder with pubmed/ and bioasq/, to learn from retrieved abstracts too.")
    ] = None,
    algorithm: Literal["listwise", "adaboost", "random-forest", "mlp", "gradient-boosting"] = "listwise",
    without: Annotated[list[str] | None, typer.Option(help="A feature group to leave out. Repeatable.")] = None,
    compare: Annotated[bool, typer.Option(help="Print a table of every algorithm and ablation.")] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
) -> None:
    """Train a reranker, and calibrate its scores for the reader in use. Run it again to resume."""
    from app.answering.reranking.features import FEATURE_GROUPS
    from app.errors import InvalidInput
    from app.evaluation.datasets import read_labelled
    from app.inference.catalogue import active_bundle, find_bundle
    from app.settings import Settings
    from training.rerankers.command import fit_reranker
    from training.selectors.pools import abstracts_for_training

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
        [question for path in files for question in read_labelled(path)],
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
    stdout.print(", ".join(f"{name} {value:.3f}" for name, value in bundle.manifest.scores.items()))
    stdout.print(f"Wrote {out}, calibrated for {reader.name}. Serve it with: medspan models use {out}")
