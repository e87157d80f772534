"""Fitting the small model that turns a sentence's features into its score."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from app.answering.sentence_features import Features
from app.corpus.documents import Document
from app.inference.scorer import feature_matrix
from app.text.terms import search_terms
from training.scorers import stopping_early
from training.selectors.pools import Pool

# The two sources that are least like real use count for less.
_SOURCE_WEIGHTS = {"lone answer": 0.5, "trecqa": 0.3}
_RAREST_LISTED = 5
_EASY_WRONG_PER_POOL = 12


@dataclass(frozen=True, slots=True)
class Example:
    source: str
    pool: Pool
    features: Features


def term_rarities(documents: Sequence[Document]) -> dict[str, float]:
    """Inverse document frequencies, scaled so that an unlisted term's would be 1."""
    counts = Counter(term for document in documents for term in set(search_terms(f"{document.title} {document.text}")))
    unlisted = math.log1p(len(documents) / (_RAREST_LISTED - 1))
    return {
        term: round(math.log(len(documents) / count) / unlisted, 2)
        for term, count in sorted(counts.items())
        if count >= _RAREST_LISTED
    }


def fit_scorer(examples: Sequence[Example], names: Sequence[str], seed: int) -> Pipeline:
    """One hidden layer, except on top of a cross-encoder, which leaves few examples that it has not seen."""
    generator = np.random.default_rng(seed)
    rows, targets, weights = map(
        np.concatenate, zip(*(_weighted_rows(each, names, generator) for each in examples), strict=True)
    )
    model = (
        LogisticRegression(C=0.03, max_iter=500)
        if "logit" in names
        else MLPClassifier((32,), alpha=0.2, batch_size=512, learning_rate_init=0.003, max_iter=25, random_state=seed)
    )
    with stopping_early():
        return Pipeline([("scale", StandardScaler()), ("model", model)]).fit(
            rows, targets, model__sample_weight=weights
        )


def _weighted_rows(example: Example, names: Sequence[str], generator: np.random.Generator) -> tuple[np.ndarray, ...]:
    """A soft label is a right row and a wrong row that share its weight. Easy wrong rows are only sampled."""
    matrix, labels = feature_matrix(example.features, names), np.array(example.pool.labels)
    chance = np.maximum(_EASY_WRONG_PER_POOL / len(labels), example.features["bm25"] ** 2)
    chance = np.where(labels > 0, 1, np.minimum(chance, 1))
    weights = _SOURCE_WEIGHTS.get(example.source, 1) / np.sqrt(labels.sum() + 1) / chance
    right, wrong = labels > 0, (labels < 1) & (generator.random(len(labels)) < chance)
    return (
        np.concatenate([matrix[right], matrix[wrong]]),
        np.repeat([1, 0], [right.sum(), wrong.sum()]),
        np.concatenate([(weights * labels)[right], (weights * (1 - labels))[wrong]]),
    )
