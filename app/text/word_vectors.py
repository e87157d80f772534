"""Small quantised word vectors, for comparing phrases by meaning."""

import re
from collections.abc import Iterable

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
        found = (self._rows.get(word.lower(), self._rows.get(stand_in(word))) for word in words)
        vectors = self.vectors[[row for row in found if row is not None]].astype(np.float32)
        vectors /= np.maximum(np.sqrt((vectors * vectors).sum(axis=1, keepdims=True)), 1)
        return vectors.sum(axis=0) / max(len(vectors), 1)

    def cosine(self, one: str, other: str) -> float:
        first, second = self.mean(vector_words(one)), self.mean(vector_words(other))
        length = np.sqrt((first @ first) * (second @ second))
        return float(first @ second / length) if length else 0.0
