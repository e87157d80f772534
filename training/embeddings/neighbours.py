"""Nearest neighbours by cosine, to see what a space has made of its words."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from training.embeddings.files import Matrix, Vectors
from training.embeddings.projection import Joined

_NEIGHBOURS = 5
_SAMPLES_OF_A_KIND = 2


def cosines(vectors: Vectors, words: Sequence[str]) -> Matrix:
    """A row for each of `words`, with its cosine to every word. To itself it has minus infinity."""
    rows = [vectors.rows[word] for word in words]
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors.matrix, vectors.matrix)).clip(1e-12)
    similar = (vectors.matrix[rows] / lengths[rows, None]) @ vectors.matrix.T / lengths
    similar[range(len(rows)), rows] = -np.inf
    return similar


def nearest(vectors: Vectors, word: str) -> list[str]:
    order = np.argsort(-cosines(vectors, [word])[0], kind="stable")
    return [vectors.words[row] for row in order[:-1][:_NEIGHBOURS]]


def sample_words(joined: Joined) -> list[str]:
    """Common long words: some in both files, some in the domain's alone, and some in the general one alone."""
    kinds = (joined.in_general & joined.in_domain, ~joined.in_general, ~joined.in_domain)
    words = joined.vectors.words
    of_kinds = ([words[row] for row in np.flatnonzero(kind)[:5000]] for kind in kinds)
    return [word for own in of_kinds for word in [w for w in own if w.isalpha() and len(w) > 7][:_SAMPLES_OF_A_KIND]]


def report(spaces: Mapping[str, Vectors], words: Sequence[str]) -> Iterator[str]:
    for word in words:
        yield word
        for name, vectors in spaces.items():
            known = next((form for form in (word, word.lower()) if form in vectors.rows), None)
            yield f"  {name:<13}{', '.join(nearest(vectors, known)) if known else '(no vector)'}"
