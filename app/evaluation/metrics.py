"""Scores for one question or one ranking, and the statistics that summarise many."""

import math
import re
import string
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

BIOASQ_RANKS = 5
_RESAMPLES = 10_000
_MOST_DISTINCT = 1000
_ARTICLES = re.compile(r"\b(a|an|the)\b")
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def reciprocal_rank(ranked: Sequence[str], synonyms: Iterable[str]) -> float:
    """As BioASQ scores a factoid: lower-cased exact match with any synonym, among the first five."""
    gold = {synonym.lower() for synonym in synonyms}
    return next((1 / rank for rank, text in enumerate(ranked[:BIOASQ_RANKS], 1) if text.lower() in gold), 0.0)


def factoid_scores(ranked: Sequence[str], synonyms: Iterable[str]) -> dict[str, float]:
    reciprocal = reciprocal_rank(ranked, synonyms)
    return {"strict": float(reciprocal == 1), "lenient": float(reciprocal > 0), "mrr": reciprocal}


def list_scores(items: Sequence[str], groups: Iterable[Iterable[str]]) -> dict[str, float]:
    """As BioASQ scores a list: a match uses up its group of synonyms, so a repeat is a false positive."""
    unmatched = [{synonym.lower() for synonym in group} for group in groups]
    wanted = len(unmatched)
    for item in items:
        if group := next((group for group in unmatched if item.lower() in group), None):
            unmatched.remove(group)
    return overlap_scores("list", wanted - len(unmatched), len(items), wanted)


def overlap_scores(name: str, shared: int, given: int, wanted: int) -> dict[str, float]:
    return {
        f"{name}_precision": shared / (given or 1),
        f"{name}_recall": shared / (wanted or 1),
        f"{name}_f1": 2 * shared / (given + wanted or 1),
    }


def squad_scores(prediction: str, synonyms: Iterable[str]) -> dict[str, float]:
    """As SQuAD 2.0 scores: an empty prediction is no answer, which is right only when there are no synonyms."""
    predicted = _squad_tokens(prediction)
    golds = [tokens for tokens in map(_squad_tokens, synonyms) if tokens] or [[]]
    return {"em": float(predicted in golds), "f1": max(_token_f1(predicted, gold) for gold in golds)}


def _squad_tokens(text: str) -> list[str]:
    return _ARTICLES.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()


def _token_f1(predicted: list[str], gold: list[str]) -> float:
    if not predicted or not gold:
        return float(predicted == gold)
    return 2 * (Counter(predicted) & Counter(gold)).total() / (len(predicted) + len(gold))


def average_precision(relevant: Sequence[bool]) -> float:
    """`relevant` labels every candidate, best first. MAP is the mean of this over questions."""
    ranks = [rank for rank, is_relevant in enumerate(relevant, 1) if is_relevant]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(ranks) if ranks else 0.0


def ndcg(ranked_ids: Sequence[str], gains: Mapping[str, float], depth: int = 10) -> float:
    def discounted(values: Sequence[float]) -> float:
        return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(values[:depth], 1))

    ideal = discounted(sorted(gains.values(), reverse=True))
    return discounted([gains.get(document_id, 0.0) for document_id in ranked_ids]) / ideal if ideal else 0.0


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean with its 95% confidence interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.mean:.3f} ({self.low:.3f} to {self.high:.3f})"


def bootstrap(values: Sequence[float], seed: int = 0) -> Estimate:
    """The percentile bootstrap over questions."""
    # Scores take few distinct values, so drawing their counts is far cheaper than drawing questions.
    distinct, counts = np.unique(np.asarray(values, dtype=float), return_counts=True)
    if len(distinct) > _MOST_DISTINCT:  # ROUGE is the exception. Rounding this fine moves no interval.
        distinct, counts = np.unique(np.round(values, 3), return_counts=True)
    draws = np.random.default_rng(seed).multinomial(len(values), counts / len(values), size=_RESAMPLES)
    low, high = np.quantile(draws @ distinct / len(values), [0.025, 0.975])
    return Estimate(float(np.mean(values)), float(low), float(high))


def paired_bootstrap(first: Sequence[float], second: Sequence[float], seed: int = 0) -> Estimate:
    """`first` minus `second`, two systems' scores on the same questions."""
    return bootstrap([one - other for one, other in zip(first, second, strict=True)], seed)


def yes_no_macro_f1(gold: Sequence[str], given: Sequence[str], seed: int = 0) -> Estimate:
    """The mean of the two classes' F1. As in BioASQ's evaluator, no answer counts as the wrong one."""
    right = Counter(one for one, other in zip(gold, given, strict=True) if one == other)
    counts = np.array([right["yes"], right["no"], len(gold) - right.total()])
    draws = np.random.default_rng(seed).multinomial(len(gold), counts / len(gold), size=_RESAMPLES)
    every = np.vstack([counts, draws])
    doubled, wrong = 2 * every[:, :2], every[:, 2:]
    scores = (doubled / np.maximum(doubled + wrong, 1)).mean(axis=1)
    low, high = np.quantile(scores[1:], [0.025, 0.975])
    return Estimate(float(scores[0]), float(low), float(high))


@dataclass(frozen=True, slots=True)
class ReliabilityBin:
    confidence: float
    accuracy: float
    count: int


def reliability(scores: Sequence[float], right: Sequence[bool], bins: int = 10) -> list[ReliabilityBin]:
    """The non-empty bins of equal width."""
    confidences, outcomes = np.asarray(scores, dtype=float), np.asarray(right, dtype=float)
    places = np.minimum((confidences * bins).astype(int), bins - 1)
    return [
        ReliabilityBin(float(confidences[inside].mean()), float(outcomes[inside].mean()), int(inside.sum()))
        for inside in (places == place for place in np.unique(places))
    ]


def expected_calibration_error(scores: Sequence[float], right: Sequence[bool], bins: int = 10) -> float:
    gaps = (part.count * abs(part.confidence - part.accuracy) for part in reliability(scores, right, bins))
    return sum(gaps) / len(scores)


def threshold_keeping(scores: Sequence[float], share: float) -> float:
    """The highest threshold that at least `share` of the scores reach."""
    return sorted(scores, reverse=True)[math.ceil(round(share * len(scores), 9)) - 1]
