"""Scoring each question's rows with a model that has not seen that question."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from training.folds import Fold


def row_chances(model: Pipeline, matrices: Sequence[NDArray]) -> list[list[float]]:
    predicted = model.predict_proba(np.concatenate(matrices))[:, 1]
    return [part.tolist() for part in np.split(predicted, np.cumsum([len(each) for each in matrices])[:-1])]


def out_of_fold(
    questions: Sequence[str], matrices: Sequence[NDArray], fit: Callable[[list[int]], Pipeline], folds: int
) -> list[list[float]]:
    """`fit` is given the places of the questions that it may learn from."""
    chances: dict[int, list[float]] = {}
    for fold in (Fold(number + 1, folds) for number in range(folds)):
        if held := [at for at, question in enumerate(questions) if fold.holds(question)]:
            model = fit([at for at, question in enumerate(questions) if not fold.holds(question)])
            chances.update(zip(held, row_chances(model, [matrices[at] for at in held]), strict=True))
    return [chances[at] for at in range(len(questions))]
