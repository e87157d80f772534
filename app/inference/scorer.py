"""The contract of every small model that scores rows: `features` in, a column for each name in its manifest, and
`probabilities` of wrong and right out."""

from collections.abc import Mapping, Sequence
from operator import itemgetter

import numpy as np
from numpy.typing import ArrayLike, NDArray

from app.inference.bundle import Bundle
from app.inference.sessions import open_session

SCORER_FILE = "scorer.onnx"


def feature_matrix(columns: Mapping[str, ArrayLike], names: Sequence[str]) -> NDArray[np.float32]:
    return np.array([columns[name] for name in names], np.float32).T


def as_matrix(rows: Sequence[Mapping[str, float]], names: Sequence[str]) -> NDArray[np.float32]:
    return np.array(list(map(itemgetter(*names), rows)), np.float32).reshape(len(rows), len(names))


class FeatureScorer:
    def __init__(self, bundle: Bundle, file: str = SCORER_FILE) -> None:
        self._names: list[str] = bundle.manifest.config["features"]
        self._session = open_session(bundle.file(file))

    def score_columns(self, columns: Mapping[str, ArrayLike]) -> NDArray[np.float32]:
        return self._score(feature_matrix(columns, self._names))

    def score_rows(self, rows: Sequence[Mapping[str, float]]) -> list[float]:
        return self._score(as_matrix(rows, self._names)).tolist()

    def _score(self, matrix: NDArray[np.float32]) -> NDArray[np.float32]:
        return self._session.run(["probabilities"], {"features": matrix})[0][:, 1].clip(0, 1)
