"""Scoring an order of a pool's sentences."""

from collections.abc import Sequence

from app.answering.excerpts import within_budget
from app.answering.records import Sentence
from app.evaluation.metrics import average_precision
from training.selectors.pools import Pool

BUDGETS = (500, 1500, 3000)


def sentence_scores(pool: Pool, ranked: Sequence[Sentence]) -> dict[str, float]:
    """Average precision, and for each reading budget in characters whether the reader would get to see the answer."""
    right = _right_places(pool)
    scores = {"MAP": average_precision([_place(sentence) in right for sentence in ranked])}
    for budget in BUDGETS:
        scores[f"recall at {budget}"] = float(not right.isdisjoint(map(_place, within_budget(ranked, budget))))
    return scores


def passage_scores(pool: Pool, ranked: Sequence[Sentence]) -> dict[str, float]:
    """For TrecQA, which labels whole passages. One that splits into sentences ranks where its best one does."""
    right = {passage for passage, _ in _right_places(pool)}
    labels = [passage in right for passage in dict.fromkeys(sentence.document_rank for sentence in ranked)]
    return {"MAP": average_precision(labels), "MRR": 1 / (labels.index(True) + 1)}


def _place(sentence: Sentence) -> tuple[int, int]:
    return sentence.document_rank, sentence.position


def _right_places(pool: Pool) -> set[tuple[int, int]]:
    return {_place(sentence) for sentence, label in zip(pool.sentences, pool.labels, strict=True) if label}
