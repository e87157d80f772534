"""From a ranker's output to the probability that an answer is right.

It is the product of two logistic models: that the text answers the question at all, and that if it does, this is the
answer. They are fitted apart, so that the share of unanswerable training questions cannot bias the second.
"""

import math
from collections.abc import Sequence

from pydantic import BaseModel

from app.answering.reranking.features import Features

_NEAREST = 1e-6


class Logistic(BaseModel, frozen=True):
    weights: dict[str, float]
    bias: float

    def probability(self, features: Features) -> float:
        total = self.bias + sum(weight * features[name] for name, weight in self.weights.items())
        return (1 + math.tanh(total / 2)) / 2


class Calibration(BaseModel, frozen=True):
    """`fitted_to` has the fingerprint of each earlier stage's bundle. It holds for those bundles and no others."""

    fitted_to: dict[str, str]
    answerable: Logistic
    right: Logistic
    threshold: float

    def scores(self, support: Features, shares: Sequence[float]) -> list[float]:
        answerable = self.answerable.probability(support)
        return [answerable * self.right.probability(each) for each in confidence_features(shares, support)]


def log_odds(probability: float) -> float:
    bounded = min(max(probability, _NEAREST), 1 - _NEAREST)
    return math.log(bounded / (1 - bounded))


def confidence_features(shares: Sequence[float], support: Features) -> list[Features]:
    """`shares` are the ranker's, for each of a question's merged answers."""
    logs = [math.log(share) for share in shares]
    best, margin = max(logs), support["best_margin"]
    return [{"leader_share": best, "behind_leader": each - best, "best_margin": margin} for each in logs]
