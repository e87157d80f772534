"""From labelled questions to a reranker bundle, calibrated for the reader in use."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from app.answering.finding import Finder
from app.answering.reranking.features import FEATURE_GROUPS
from app.answering.reranking.reranker import RANKER_FILE
from app.cli.console import stdout
from app.corpus.documents import Document
from app.evaluation.datasets import LabelledQuestion
from app.inference.bundle import Bundle
from app.settings import Settings
from training.bundles import check_destination, write_bundle
from training.rerankers.algorithms import LISTWISE
from training.rerankers.calibrating import fit_calibration
from training.rerankers.comparison import comparison_table
from training.rerankers.lists import answer_lists, fit, out_of_fold_chances
from training.rerankers.readings import GIVEN, make_cases, read_out_of_fold
from training.scorers import scorer_graph


def fit_reranker(
    questions: Sequence[LabelledQuestion],
    settings: Settings,
    out: Path,
    *,
    fold_readers: Sequence[Bundle] = (),
    distractors: Sequence[Document] | None = None,
    algorithm: str = LISTWISE,
    groups: Sequence[str] = tuple(FEATURE_GROUPS),
    seed: int = 0,
    compare: bool = False,
    training_data: Sequence[str] = (),
) -> Bundle:
    """`fold_readers` stand in for the reader in `settings` on questions that it was trained on."""
    check_destination(out)
    finder = Finder(settings)
    cases = make_cases(questions, finder.terminology, distractors)
    lists = answer_lists(read_out_of_fold(cases, fold_readers or [finder.bundles["reader"]], settings), finder)
    chances = out_of_fold_chances(lists, algorithm, groups, seed)
    calibration, scores = fit_calibration(lists, chances, finder.fingerprints)
    ranks = [
        each.reciprocal_rank(own)
        for each, own in zip(lists, chances, strict=True)
        if each.case.setting == GIVEN and each.answerable
    ]
    scores["cross_validated_mrr"] = float(np.mean(ranks))
    bundle = write_bundle(
        out,
        {RANKER_FILE: scorer_graph(fit(lists, algorithm, groups, seed))},
        stage="reranker",
        licence="MIT",
        training_data=list(training_data),
        scores={name: round(value, 4) for name, value in scores.items()},
        config={
            "algorithm": algorithm,
            "feature_groups": list(groups),
            "features": [name for group in groups for name in lists[0].names[group]],
            "calibration": calibration.model_dump(),
        },
    )
    if compare:
        for line in comparison_table(lists, algorithm, groups, seed):
            stdout.print(line)
    return bundle
