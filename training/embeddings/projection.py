"""General and domain vectors side by side, and projected into one space (Thaker 2018, section 3.1)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from app.errors import InvalidInput
from training.embeddings.files import Matrix, Vectors
from training.embeddings.soft_impute import Completion, soft_impute


@dataclass(frozen=True)
class Joined:
    """The first `split` columns are the general vector. A block that a word lacks is zero."""

    vectors: Vectors
    split: int
    in_general: NDArray[np.bool_]
    in_domain: NDArray[np.bool_]

    def complete(self, rank: int) -> Completion:
        size = self.vectors.matrix.shape[1]
        if rank > size:
            raise InvalidInput(
                "rank_too_high",
                f"The two files have {self.split} + {size - self.split} dimensions, so the rank can be {size} at most. "
                f"Half of that is a good choice: --rank {size // 2}.",
            )
        if not (self.in_general & self.in_domain).any():
            raise InvalidInput(
                "no_shared_words", "The two files have no word in common, so nothing relates one space to the other."
            )
        return soft_impute(self.vectors.matrix, self.split, self.in_general, self.in_domain, rank)

    def project(self, rank: int) -> Vectors:
        return Vectors(self.vectors.words, self.complete(rank).vectors)


def join(general: Vectors, domain: Vectors) -> Joined:
    """Every word of either file, the commonest first."""
    places = {word: (row, 0) for row, word in enumerate(general.words)}
    for row, word in enumerate(domain.words):
        places[word] = min((row, 1), places.get(word, (row, 1)))
    words = sorted(places, key=places.__getitem__)
    (left, in_general), (right, in_domain) = (_block(each, words) for each in (general, domain))
    return Joined(Vectors(words, np.hstack([left, right])), left.shape[1], in_general, in_domain)


def _block(vectors: Vectors, words: list[str]) -> tuple[Matrix, NDArray[np.bool_]]:
    """Scaled to a mean squared length of 1, or the file with the longer vectors would decide the space.

    One file may be cased and the other not, so BRCA1 makes do with the vector of brca1.
    """
    rows = np.array([vectors.rows.get(word, vectors.rows.get(word.lower(), -1)) for word in words])
    block = vectors.matrix[rows]
    block[rows < 0] = 0
    squares = np.einsum("ij,ij->", vectors.matrix, vectors.matrix, dtype=np.float64)
    block /= np.sqrt(squares / len(vectors.words)) or 1
    return block, rows >= 0
