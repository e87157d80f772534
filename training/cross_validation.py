"""Scoring each question's rows with a model that has not seen that question."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from training.folds import Fold


def out_of_fold(
    questions: Sequence[str], matrices: Sequence[NDArray], fit: Callable[[list[int]], Pipeline], folds: int
) -> list[list[float]]:
    """`fit` is given the places of the questions that it may learn from."""
    chances: dict[int, list[float]] = {}
    for fold in (Fold(number + 1, folds) for number in range(folds)):
        if held := [at for at, question in enumerate(questions) if fold.holds(question)]:
            model = fit([at for at, question in enumerate(questions) if not fold.holds(question)])
            predicted = model.predict_proba(np.concatenate([matrices[at] for at in held]))[:, 1]
            parts = np.split(predicted, np.cumsum([len(matrices[at]) for at in held])[:-1])
            chances.update(zip(held, (part.tolist() for part in parts), strict=True))
    return [chances[at] for at in range(len(questions))]
