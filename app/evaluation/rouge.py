"""ROUGE-2 and ROUGE-SU4 (Lin 2004), without stemming or stop words removed."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from app.evaluation.metrics import overlap_scores

Grams = Counter[tuple[str, ...]]

_WORD = re.compile(r"[a-z0-9]+")
_MOST_SKIPPED = 4


def rouge_2(summary: str, references: Sequence[str]) -> dict[str, float]:
    return _rouge("rouge2", _bigrams, summary, references)


def rouge_su4(summary: str, references: Sequence[str]) -> dict[str, float]:
    return _rouge("rouge_su4", _skip_bigrams_and_words, summary, references)


def _rouge(name: str, count: Callable[[list[str]], Grams], summary: str, references: Sequence[str]) -> dict[str, float]:
    """Matches are pooled over the references, as the original script does by default."""
    given, *wanted = (count(_WORD.findall(text.lower())) for text in (summary, *references))
    shared = sum((given & each).total() for each in wanted)
    return overlap_scores(name, shared, given.total() * len(wanted), sum(each.total() for each in wanted))


def _bigrams(words: list[str]) -> Grams:
    return Counter(pairwise(words))


def _skip_bigrams_and_words(words: list[str]) -> Grams:
    grams: Grams = Counter((word,) for word in words)
    for skipped in range(_MOST_SKIPPED + 1):
        grams.update(zip(words, words[skipped + 1 :], strict=False))
    return grams
