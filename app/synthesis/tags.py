"""From a tagger's logits to coherent stretches of words.

A tagger's graph takes the reader's inputs, with an empty question, and gives `logits`: four for each token. A word has
the tag of its first token, and a one-word answer is a lone START.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from app.answering.spans import MAX_ANSWER_WORDS
from app.inference.pairs import Window

TAGS = NONE, START, MIDDLE, END = range(4)

_STARTS_TRIED = 6
_ENDS_KEPT = 3


@dataclass(frozen=True, slots=True)
class Segment:
    """Words `first` to `last`, and the probability that exactly these are an answer."""

    first: int
    last: int
    probability: float


def tags_of(length: int) -> list[int]:
    return [START] if length == 1 else [START, *[MIDDLE] * (length - 2), END]


def first_tokens(window: Window, words: list[tuple[int, int]]) -> NDArray[np.int64]:
    """Each word's place in the row, for as many words as the window holds."""
    tokens = np.searchsorted(window.offsets[:, 1], [start for start, _ in words], side="right")
    return window.first + tokens[tokens < len(window.offsets)]


def tag_probabilities(logits: NDArray[np.float32]) -> NDArray[np.float64]:
    weights = np.exp(logits.astype(np.float64) - logits.max(axis=1, keepdims=True)) + 1e-9
    return weights / weights.sum(axis=1, keepdims=True)


def coherent_segments(probabilities: NDArray[np.float64]) -> list[Segment]:
    """The likeliest sequences of the form START or START MIDDLE* END, best first. They may overlap.

    Multiplying the words' own probabilities would count an answer's being chosen once for each of its words, so that
    no long one ever won. They are read as the marginals of a Markov chain instead.
    """
    start, middle, end = probabilities[:, [START, MIDDLE, END]].T
    inside = middle + end
    # Of the answers that are open after a word, those in their MIDDLE must go on, and those just started may.
    goes_on = np.append(np.clip((inside[1:] - middle[:-1]) / start[:-1], 0.02, 0.98), 0.0)
    # Where the next word is less likely to be inside than that requires, the tagger contradicts itself.
    coherence = np.minimum(inside[1:] / middle[:-1], 1.0)
    segments = []
    for first in np.argsort(-start, kind="stable")[:_STARTS_TRIED].tolist():
        endings = [Segment(first, first, start[first] * (1 - goes_on[first]))]
        still_open = start[first] * goes_on[first]
        for last in range(first + 1, min(first + MAX_ANSWER_WORDS, len(start))):
            endings.append(Segment(first, last, still_open * end[last] / inside[last]))
            still_open *= middle[last] / inside[last] * (coherence[last] if last < len(coherence) else 0.0)
        segments += sorted(endings, key=lambda segment: -segment.probability)[:_ENDS_KEPT]
    return sorted(segments, key=lambda segment: -segment.probability)
