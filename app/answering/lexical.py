"""Matching a question's terms against sentences: BM25, the baseline and the learned selectors' first feature."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rank_bm25 import BM25Plus

from app.answering.records import Sentence
from app.text.terms import search_terms


@dataclass(frozen=True, slots=True)
class Matches:
    """`found` has a row for each sentence and a column for each of the question's `terms`."""

    terms: list[str]
    idf: NDArray[np.float64]
    found: NDArray[np.bool_]
    bm25: NDArray[np.float64]


def match(question: str, sentences: Sequence[Sentence]) -> Matches:
    """Question terms that no sentence holds are left out."""
    corpus = [search_terms(sentence.text) for sentence in sentences]
    if not any(corpus):
        return Matches([], np.zeros(0), np.zeros((len(corpus), 0), bool), np.zeros(len(corpus)))
    # BM25Okapi scores true matches at or below zero when there are few sentences.
    index = BM25Plus(corpus, b=0.3, delta=0)
    terms = [term for term in dict.fromkeys(search_terms(question)) if term in index.idf]
    found = np.array([[term in counts for term in terms] for counts in index.doc_freqs], bool)
    return Matches(terms, np.array([index.idf[term] for term in terms]), found, index.get_scores(terms))


def best_first(scores: NDArray) -> list[int]:
    """Ties keep their order."""
    return np.argsort(-scores, kind="stable").tolist()


def shortlist(bm25: NDArray, size: int) -> list[int]:
    """The places of the best few, in reading order."""
    return sorted(best_first(bm25)[:size])
