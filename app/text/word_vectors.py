"""Small quantised word vectors, for comparing phrases by meaning."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

_WORD = re.compile(r"[^\W_]+")


def vector_words(text: str) -> list[str]:
    return _WORD.findall(text)


def stand_in(word: str) -> str:
    """What a rare word is filed under: drugs are told by their endings (-mab, -nib), and genes by their shape."""
    if word.isdigit():
        return "~number"
    if not word.isalpha():
        return "~symbol1"
    return "~" + word[-3:] if word[1:].islower() else "~symbol"


class WordVectors:
    def __init__(self, words: list[str], vectors: np.ndarray) -> None:
        self.words = words
        self.vectors = vectors
        self._rows = {word: row for row, word in enumerate(words)}

    def mean(self, words: Iterable[str]) -> np.ndarray:
        """The mean of the words' unit vectors; zero if none is known."""
        vectors = self._unit_vectors(self._known_rows(words))
        return vectors.sum(axis=0) / max(len(vectors), 1)

    def cosines(self, phrase: str, others: Sequence[str]) -> list[float]:
        """0 where either has no known word."""
        rows = [self._known_rows(vector_words(text)) for text in (phrase, *others)]
        owners = np.repeat(np.arange(len(rows)), [len(each) for each in rows])
        sums = np.zeros((len(rows), self.vectors.shape[1]), np.float32)
        np.add.at(sums, owners, self._unit_vectors(list(chain.from_iterable(rows))))
        sums /= np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
        return (sums[1:] @ sums[0]).tolist()

    def _known_rows(self, words: Iterable[str]) -> list[int]:
        keys = (lower if (lower := word.lower()) in self._rows else stand_in(word) for word in words)
        return [self._rows[key] for key in keys if key in self._rows]

    def _unit_vectors(self, rows: list[int]) -> np.ndarray:
        vectors = self.vectors[rows].astype(np.float32)
        return vectors / np.maximum(np.sqrt((vectors * vectors).sum(axis=1, keepdims=True)), 1)
