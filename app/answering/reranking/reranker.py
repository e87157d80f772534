"""The reranker stage: candidates in, merged and scored answers out."""

import math
from collections.abc import Sequence

from app.answering.pooling import distinct_places
from app.answering.records import Answer
from app.answering.reranking.calibration import Calibration, log_odds
from app.answering.reranking.features import Features, answer_features
from app.answering.reranking.shortlist import Shortlist
from app.inference.bundle import Bundle
from app.inference.scorer import FeatureScorer
from app.inference.sessions import CPU

RANKER_FILE = "ranker.onnx"

# A mention that the reader rejects, and puts this far below the best one, is the same words in an unrelated sentence.
_EVIDENCE_RANGE = 6.0


class Reranker:
    provider, precision = CPU, "fp32"

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.calibration = Calibration.model_validate(bundle.manifest.config["calibration"])
        self._scorer = FeatureScorer(bundle, RANKER_FILE)

    def rerank(self, shortlist: Shortlist, support: Features | None) -> list[Answer]:
        """Scores are calibrated if `support` is given, and otherwise shares that sum to 1."""
        if not shortlist.answers:
            return []
        features = answer_features(shortlist, self.bundle.manifest.config["feature_groups"])
        groups, shares = ranked_groups(shortlist.groups, self._scorer.score_rows(features))
        scores = shares if support is None else self.calibration.scores(support, shares)
        return [
            merged([shortlist.answers[at] for at in group], score, features[group[0]])
            for group, score in zip(groups, scores, strict=True)
        ]


def ranked_groups(groups: Sequence[Sequence[int]], chances: Sequence[float]) -> tuple[list[list[int]], list[float]]:
    """The best group first, in each the best wording first, and each group's share of the ranker's odds."""
    odds = [math.exp(log_odds(chance)) for chance in chances]
    total = math.fsum(odds)
    shares = [math.fsum(odds[at] for at in group) / total for group in groups]
    order = sorted(range(len(groups)), key=lambda place: -shares[place])
    return [sorted(groups[place], key=lambda at: -odds[at]) for place in order], [shares[place] for place in order]


def merged(wordings: Sequence[Answer], score: float, features: Features) -> Answer:
    evidence = distinct_places([each for wording in wordings for each in wording.evidence])
    floor = min(0.0, evidence[0].margin - _EVIDENCE_RANGE)
    supported = tuple(each for each in evidence if each.margin >= floor)
    return Answer(wordings[0].text, score, supported, tuple(each.text for each in wordings[1:]), features)
