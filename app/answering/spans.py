"""From a reader's logits to spans of whole words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.inference.pairs import Window
from app.inference.runners import Outputs
from app.text.section_labels import after_label, is_usual_heading
from app.text.words import tidy_span, word_offsets

MAX_ANSWER_WORDS = 30
_OFFSETS = np.arange(MAX_ANSWER_WORDS)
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
    """Best first. No span leaves its sentence or takes in its label, and one that two windows find appears once."""
    words = word_offsets(text)
    word_starts = np.array([start for start, _ in words])
    sentence_of = np.searchsorted(sentence_starts, word_starts, side="right")
    sentence_ends = [*(start - 1 for start in sentence_starts[1:]), len(text)]
    openings = [after_label(text, *bounds) for bounds in zip(sentence_starts, sentence_ends, strict=True)]
    margins: dict[tuple[int, int], float] = {}
    for window, outputs in zip(windows, logits, strict=True):
        for first, last, margin in _word_spans(window, outputs, word_starts, sentence_of):
            sentence = sentence_of[first] - 1
            start, end, opening = words[first][0], words[last][1], openings[sentence]
            if end > opening or is_usual_heading(text[sentence_starts[sentence] : opening]):
                start = max(start, opening)
            if span := tidy_span(text[: sentence_ends[sentence]], start, end):
                margins[span] = max(margin, margins.get(span, -np.inf))
    return sorted((ScoredSpan(*span, margin) for span, margin in margins.items()), key=lambda span: -span.margin)


def _word_spans(
    window: Window, outputs: Outputs, word_starts: np.ndarray, sentence_of: np.ndarray
) -> list[tuple[int, int, float]]:
    word_of_token = np.maximum(word_starts.searchsorted(window.offsets[:, 1]) - 1, 0)
    present, first_tokens = np.unique(word_of_token, return_index=True)
    tokens = slice(window.first, window.first + len(window.offsets))
    # A word takes its best token's logit, so a span that the reader would cut short grows to whole words.
    starts, ends = (np.maximum.reduceat(values[tokens] - values[0], first_tokens) for values in outputs)
    sentences = sentence_of[present]
    # Row i holds the places of word i and of the words after it.
    lasts = np.arange(len(present))[:, None] + _OFFSETS
    allowed = lasts < sentences.searchsorted(sentences, side="right")[:, None]
    flat = np.where(allowed, starts[:, None] + ends.take(lasts, mode="clip"), -np.inf).ravel()
    near_best = np.flatnonzero(flat >= flat.max() - _MARGIN_RANGE)
    best = near_best[np.argsort(-flat[near_best], kind="stable")[:_SPANS_PER_WINDOW]]
    firsts, lengths = np.divmod(best, MAX_ANSWER_WORDS)
    return list(zip(present[firsts].tolist(), present[firsts + lengths].tolist(), flat[best].tolist(), strict=True))
