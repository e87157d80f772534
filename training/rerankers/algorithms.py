"""The learners that can rank a question's answers."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from training.scorers import as_classifier, stopping_early

LISTWISE = "listwise"
_LISTWISE_PENALTY = 15.0

_CLASSIFIERS: dict[str, Callable[[int], Any]] = {
    "adaboost": lambda seed: AdaBoostClassifier(
        DecisionTreeClassifier(max_depth=2, max_features=0.2), n_estimators=150, learning_rate=0.3, random_state=seed
    ),
    "random-forest": lambda seed: RandomForestClassifier(150, min_samples_leaf=10, max_samples=0.4, random_state=seed),
    "mlp": lambda seed: MLPClassifier(
        (64,), alpha=1.0, batch_size=512, learning_rate_init=0.002, max_iter=15, random_state=seed
    ),
    "gradient-boosting": lambda seed: GradientBoostingClassifier(
        n_estimators=200,
        learning_rate=0.04,
        max_depth=4,
        min_samples_leaf=40,
        subsample=0.5,
        max_features=0.2,
        random_state=seed,
    ),
}
ALGORITHMS = (LISTWISE, *_CLASSIFIERS)


def fit_ranker(algorithm: str, matrices: Sequence[NDArray], labels: Sequence[NDArray], seed: int) -> Pipeline:
    """There is a matrix of features, and an array of right and wrong, for each question."""
    scaler = StandardScaler().fit(np.concatenate(matrices))
    if algorithm == LISTWISE:
        solvable = [at for at, right in enumerate(labels) if right.any()]
        rows = scaler.transform(np.concatenate([matrices[at] for at in solvable]))
        model = _fit_listwise(rows, [labels[at] for at in solvable])
    else:
        with stopping_early():
            model = _CLASSIFIERS[algorithm](seed).fit(
                scaler.transform(np.concatenate(matrices)), np.concatenate(labels).astype(int)
            )
    return Pipeline([("scale", scaler), ("model", model)])


def _fit_listwise(rows: NDArray, labels: Sequence[NDArray]) -> LogisticRegression:
    """A linear score whose softmax over a question's answers falls on the right ones."""
    sizes = [len(each) for each in labels]
    firsts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    right = np.concatenate(labels)

    def loss(weights: NDArray) -> tuple[float, NDArray]:
        odds = np.exp(rows @ weights)
        total, on_right = np.add.reduceat(odds, firsts), np.add.reduceat(odds * right, firsts)
        gradient = rows.T @ (odds / total[owner] - odds * right / on_right[owner])
        penalty = _LISTWISE_PENALTY * weights
        return np.log(total / on_right).sum() + penalty @ weights, gradient + 2 * penalty

    weights = minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x
    # The intercept centres the right answers' scores.
    return as_classifier(weights, -(rows[right] @ weights).mean())
