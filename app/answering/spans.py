"""From a reader's logits to spans of whole words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from app.inference.pairs import Window
from app.inference.runners import Outputs
from app.text.words import tidy_span, word_offsets

MAX_ANSWER_WORDS = 30
_SPANS_PER_WINDOW = 12
_MARGIN_RANGE = 12.0


@dataclass(frozen=True, slots=True)
class ScoredSpan:
    start: int
    end: int
    margin: float


def best_spans(
    text: str, sentence_starts: Sequence[int], windows: Sequence[Window], logits: Sequence[Outputs]
) -> list[ScoredSpan]:
    """Best first. No span leaves its sentence, and one that overlapping windows both find appears once."""
    words = np.array(word_offsets(text))
    sentence_of = np.searchsorted(sentence_starts, words[:, 0], side="right")
    sentence_ends = [*(start - 1 for start in sentence_starts[1:]), len(text)]
    margins: dict[tuple[int, int], float] = {}
    for window, outputs in zip(windows, logits, strict=True):
        for first, last, margin in _word_spans(window, outputs, words, sentence_of):
            sentence_text = text[: sentence_ends[sentence_of[first] - 1]]
            if span := tidy_span(sentence_text, int(words[first, 0]), int(words[last, 1])):
                margins[span] = max(margin, margins.get(span, -np.inf))
    return sorted((ScoredSpan(*span, margin) for span, margin in margins.items()), key=lambda span: -span.margin)


def _word_spans(
    window: Window, outputs: Outputs, words: np.ndarray, sentence_of: np.ndarray
) -> list[tuple[int, int, float]]:
    word_of_token = np.searchsorted(words[:, 0], window.offsets[:, 1], side="left").clip(1) - 1
    present, first_tokens = np.unique(word_of_token, return_index=True)
    tokens = slice(window.first, window.first + len(window.offsets))
    # A word takes its best token's logit, so a span that the reader would cut short grows to whole words.
    starts, ends = (np.maximum.reduceat(values[tokens] - values[0], first_tokens) for values in outputs)
    sentences = sentence_of[present]
    margins = np.where(_following(sentences, -1) == sentences[:, None], starts[:, None] + _following(ends, 0), -np.inf)
    flat = margins.ravel()
    near_best = np.flatnonzero(flat >= flat.max() - _MARGIN_RANGE)
    best = near_best[np.argsort(-flat[near_best], kind="stable")[:_SPANS_PER_WINDOW]]
    firsts, lengths = np.divmod(best, MAX_ANSWER_WORDS)
    return list(zip(present[firsts].tolist(), present[firsts + lengths].tolist(), flat[best].tolist(), strict=True))


def _following(values: np.ndarray, padding: int) -> np.ndarray:
    """Row i holds the values of word i and of the words after it."""
    padded = np.concatenate([values, np.full(MAX_ANSWER_WORDS - 1, padding, values.dtype)])
    return sliding_window_view(padded, MAX_ANSWER_WORDS)
