"""What the stages that learn with scikit-learn share."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from skl2onnx import to_onnx
from skl2onnx.common.data_types import FloatTensorType
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from app.answering.reranking.calibration import Logistic
from app.answering.reranking.features import Features
from app.errors import InvalidInput
from app.inference.scorer import as_matrix
from training.folds import Fold


@contextmanager
def stopping_early() -> Iterator[None]:
    """A network here stops after few passes on purpose, and may have fewer rows than a batch."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "Got `batch_size`")
        yield


def row_chances(model: Pipeline, matrices: Sequence[NDArray]) -> list[list[float]]:
    predicted = model.predict_proba(np.concatenate(matrices))[:, 1]
    return [part.tolist() for part in np.split(predicted, np.cumsum([len(each) for each in matrices])[:-1])]


def out_of_fold(
    questions: Sequence[str], matrices: Sequence[NDArray], fit: Callable[[list[int]], Pipeline], folds: int
) -> list[list[float]]:
    """Each question's rows, scored by a model that has not seen it. `fit` gets the places to learn from."""
    chances: dict[int, list[float]] = {}
    for fold in (Fold(number + 1, folds) for number in range(folds)):
        if held := [at for at, question in enumerate(questions) if fold.holds(question)]:
            model = fit([at for at, question in enumerate(questions) if not fold.holds(question)])
            chances.update(zip(held, row_chances(model, [matrices[at] for at in held]), strict=True))
    return [chances[at] for at in range(len(questions))]


def fit_logistic(rows: Sequence[Features], labels: Sequence[bool], weights: Sequence[float] | None = None) -> Logistic:
    if len(set(labels)) < 2:
        raise InvalidInput("nothing_to_learn", "Calibration needs more varied questions: all of these turn out alike.")
    names = list(rows[0])
    scaler = StandardScaler()
    model = LogisticRegression(max_iter=500).fit(scaler.fit_transform(as_matrix(rows, names)), labels, weights)
    slopes = model.coef_[0] / scaler.scale_
    bias = model.intercept_[0] - slopes @ scaler.mean_
    return Logistic(weights=dict(zip(names, slopes.tolist(), strict=True)), bias=float(bias))


def as_classifier(weights: np.ndarray, intercept: float) -> LogisticRegression:
    """A linear score that was found in another way, dressed so that it exports like the others."""
    model = LogisticRegression()
    model.coef_, model.intercept_ = weights[None], np.array([intercept])
    model.classes_, model.n_features_in_ = np.array([0, 1]), len(weights)
    return model


def scorer_graph(scorer: Pipeline) -> bytes:
    inputs = [("features", FloatTensorType([None, scorer.n_features_in_]))]
    graph = to_onnx(scorer, name="scorer", initial_types=inputs, options={"zipmap": False}, target_opset=17)
    return graph.SerializeToString()
