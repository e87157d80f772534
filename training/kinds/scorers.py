"""The scorer of list items and of summary sentences: the mean of boosted trees and a small network."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import GradientBoostingClassifier, VotingClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from training.scorers import out_of_fold, stopping_early

_ROWS_A_TREE = 12_000


def fit_scorer(matrices: Sequence[NDArray], labels: Sequence[NDArray]) -> Pipeline:
    """A label between 0 and 1 is a right row and a wrong row that share its weight."""
    rows, right = np.concatenate(matrices), np.concatenate(labels).astype(float)
    weights = np.concatenate([right, 1 - right])
    kept = weights > 0
    trees = GradientBoostingClassifier(
        n_estimators=200,
        learning_rate=0.06,
        max_depth=5,
        min_samples_leaf=max(1, min(40, len(rows) // 200)),
        subsample=min(1.0, _ROWS_A_TREE / kept.sum()),
        max_features=0.12,
        random_state=0,
    )
    network = MLPClassifier((48,), alpha=0.3, batch_size=256, learning_rate_init=0.002, max_iter=8, random_state=0)
    both = VotingClassifier([("trees", trees), ("network", network)], voting="soft", flatten_transform=False)
    with stopping_early():
        return Pipeline([("scale", StandardScaler()), ("model", both)]).fit(
            np.tile(rows, (2, 1))[kept], np.repeat([1, 0], len(rows))[kept], model__sample_weight=weights[kept]
        )


def cross_validated(questions: list[str], matrices: list[NDArray], labels: list[NDArray]) -> list[list[float]]:
    def fit(seen: list[int]) -> Pipeline:
        return fit_scorer([matrices[at] for at in seen], [labels[at] for at in seen])

    return out_of_fold(questions, matrices, fit, folds=3)
