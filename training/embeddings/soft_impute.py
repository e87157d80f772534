"""Soft-Impute (Mazumder, Hastie and Tibshirani 2010) for a matrix whose rows each lack a whole block, or nothing.

All rows that lack the same block are filled by one linear map of the block that they have. So the completed matrix's
SVD follows from small Gram matrices, and an iteration costs the same for a million words as for a thousand.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from training.embeddings.files import Matrix

Square = NDArray[np.float64]

_TOLERANCE = 1e-7
_MOST_ITERATIONS = 100
# As a share of the largest singular value. With none at all, a missing block might have no single best value.
_LEAST_PENALTY = 1e-4
_ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class Completion:
    """`vectors @ axes.T` is the completed matrix at the chosen rank."""

    vectors: Matrix
    axes: Matrix
    iterations: int


@dataclass
class _Group:
    """Rows that have the same columns. `known @ fill` gives them whole."""

    rows: NDArray[np.intp]
    columns: slice
    gram: Square
    fill: Square

    def refill(self, estimator: Square) -> float:
        """Gives the missing columns the values that `estimator` leaves unchanged. Returns the squared change.

        Applying it again and again leads to the same values, but takes thousands of steps when the penalty is small.
        """
        missing = np.delete(np.arange(len(estimator)), self.columns)
        residual = np.eye(len(missing)) - estimator[np.ix_(missing, missing)]
        fill = self.fill.copy()
        fill[:, missing] = np.linalg.solve(residual, estimator[missing, self.columns]).T
        change, self.fill = fill - self.fill, fill
        return float((change * (self.gram @ change)).sum())


def soft_impute(
    matrix: Matrix, split: int, has_left: NDArray[np.bool_], has_right: NDArray[np.bool_], rank: int
) -> Completion:
    """The left block is the first `split` columns. At least one row must have both blocks.

    The penalty is the first singular value that is left out, which is the least that gives `rank`.
    """
    complete, *partial = (
        _group(matrix, np.flatnonzero(rows), columns)
        for rows, columns in (
            (has_left & has_right, slice(None)),
            (has_left & ~has_right, slice(split)),
            (~has_left & has_right, slice(split, None)),
        )
    )
    # Thaker's start: the first estimate is made in the space of the complete rows alone.
    axes, estimator = _low_rank(complete.gram, rank)
    iterations, settled = 0, False
    while not settled and iterations < _MOST_ITERATIONS:
        change = sum(group.refill(estimator) for group in partial)
        gram = complete.gram + sum(group.fill.T @ group.gram @ group.fill for group in partial)
        axes, estimator = _low_rank(gram, rank)
        iterations, settled = iterations + 1, change <= _TOLERANCE * np.trace(gram)
    vectors = np.zeros((len(matrix), rank), np.float32)
    for group in (complete, *partial):
        vectors[group.rows] = matrix[group.rows, group.columns] @ (group.fill @ axes).astype(np.float32)
    return Completion(vectors, axes.astype(np.float32), iterations)


def _group(matrix: Matrix, rows: NDArray[np.intp], columns: slice) -> _Group:
    fill = np.eye(matrix.shape[1])[columns]
    gram = np.zeros((len(fill), len(fill)))
    for at in range(0, len(rows), _ROWS_AT_ONCE):
        known = matrix[rows[at : at + _ROWS_AT_ONCE], columns].astype(np.float64)
        gram += known.T @ known
    return _Group(rows, columns, gram, fill)


def _low_rank(gram: Square, rank: int) -> tuple[Square, Square]:
    """The leading right singular vectors, and the map from a row to its low-rank estimate."""
    squares, directions = np.linalg.eigh(gram)
    singular, axes = np.sqrt(squares[::-1].clip(1e-30)), directions[:, ::-1][:, :rank]
    penalty = max(singular[min(rank, len(singular) - 1)], _LEAST_PENALTY * singular[0])
    return axes, (axes * (1 - penalty / singular[:rank]).clip(0)) @ axes.T
