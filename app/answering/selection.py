"""Ranking sentences by how likely they are to hold the answer."""

from collections.abc import Sequence
from dataclasses import replace

from rank_bm25 import BM25Plus

from app.answering.records import Sentence
from app.text.terms import search_terms


def rank_sentences(question: str, sentences: Sequence[Sentence]) -> list[Sentence]:
    terms = [search_terms(sentence.text) for sentence in sentences]
    if not any(terms):
        return list(sentences)
    # BM25Okapi scores true matches at or below zero when there are few sentences.
    scores = BM25Plus(terms, b=0.3, delta=0).get_scores(list(dict.fromkeys(search_terms(question))))
    scored = [replace(sentence, score=float(score)) for sentence, score in zip(sentences, scores, strict=True)]
    return sorted(scored, key=lambda sentence: -sentence.score)
