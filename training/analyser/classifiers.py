"""Linear support vector machines, scaled so that their softmax is a probability."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse, special
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import KFold
from sklearn.svm import LinearSVC

from app.answering.analysis import LinearClassifier
from app.answering.question_features import QuestionFeatures

_FOLDS = 5


@dataclass(frozen=True, slots=True)
class Row:
    features: QuestionFeatures
    labels: tuple[str, ...]
    weight: float = 1.0


def fit_classifier(rows: list[Row], cost: float, least_count: int) -> tuple[LinearClassifier, np.ndarray]:
    """The classifier, and which rows cross-validation got right. A named feature needs `least_count` rows."""
    counts = Counter(name for row in rows for name in row.features.named)
    vectoriser = DictVectorizer().fit([{name: 1 for name, count in counts.items() if count >= least_count}])
    named = vectoriser.transform([row.features.named for row in rows])
    matrix = sparse.csr_matrix(
        sparse.hstack([named, sparse.csr_matrix(np.stack([row.features.dense for row in rows]))])
    )
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    classes = sorted({label for row in rows for label in row.labels})
    right = np.array([[label in row.labels for label in classes] for row in rows])
    importance = np.array([row.weight for row in rows])

    def fit(chosen: np.ndarray) -> np.ndarray:
        machine = LinearSVC(C=cost, dual=True, tol=0.01, random_state=0)
        columns = []
        for wanted in right[chosen].T:
            if wanted.any():
                machine.fit(matrix[chosen], wanted, importance[chosen])
                columns.append(np.append(machine.coef_[0], machine.intercept_))
            else:
                columns.append(np.append(np.zeros(matrix.shape[1]), -1))
        return np.stack(columns, axis=1)

    held_out = np.zeros(right.shape)
    for train, test in KFold(_FOLDS, shuffle=True, random_state=0).split(right):
        weights = fit(train)
        held_out[test] = matrix[test] @ weights[:-1] + weights[-1]

    def log_loss(scale: float) -> float:
        return -importance @ np.log((special.softmax(scale * held_out, axis=1) * right).sum(axis=1))

    scale = optimize.minimize_scalar(log_loss, bounds=(0.1, 20)).x
    # Rounding leaves few distinct values, which compress well.
    weights = np.round(64 * scale * fit(np.arange(len(rows)))) / 64
    classifier = LinearClassifier(classes, list(vectoriser.feature_names_), weights)
    return classifier, right[np.arange(len(rows)), held_out.argmax(axis=1)]


def accuracy(classifier: LinearClassifier, rows: list[Row]) -> float:
    predictions = (classifier.probabilities(row.features) for row in rows)
    return float(np.mean([max(p, key=p.__getitem__) in row.labels for p, row in zip(predictions, rows, strict=True)]))
