"""Boosted trees over each question's rows of features."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.pipeline import Pipeline

from training.folds import Fold

_FOLDS = [Fold(number + 1, 3) for number in range(3)]


def fit_trees(matrices: Sequence[NDArray], labels: Sequence[NDArray]) -> Pipeline:
    """A label between 0 and 1 is a right row and a wrong row that share its weight. A question with many rows counts
    for more than one with few, but not in proportion."""
    rows, right = np.concatenate(matrices), np.concatenate(labels).astype(float)
    sizes = np.array([len(each) for each in labels])
    weights = np.tile(np.repeat(sizes**-0.5, sizes), 2) * np.concatenate([right, 1 - right])
    kept = weights > 0
    trees = GradientBoostingClassifier(
        n_estimators=200,
        learning_rate=0.05,
        max_depth=4,
        min_samples_leaf=max(1, min(40, len(rows) // 200)),
        subsample=min(1.0, 8000 / kept.sum()),
        max_features=0.15,
        random_state=0,
    )
    trees.fit(np.tile(rows, (2, 1))[kept], np.repeat([1, 0], len(rows))[kept], weights[kept])
    return Pipeline([("model", trees)])


def out_of_fold(questions: Sequence[str], matrices: Sequence[NDArray], labels: Sequence[NDArray]) -> list[list[float]]:
    """Each question's rows, scored by trees that have not seen that question."""
    chances: dict[int, list[float]] = {}
    for fold in _FOLDS:
        seen = [at for at, question in enumerate(questions) if not fold.holds(question)]
        trees = fit_trees([matrices[at] for at in seen], [labels[at] for at in seen])
        for at in set(range(len(questions))) - set(seen):
            chances[at] = trees.predict_proba(matrices[at])[:, 1].tolist()
    return [chances[at] for at in range(len(questions))]
