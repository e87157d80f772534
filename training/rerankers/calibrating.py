"""Fitting the calibration, on out-of-fold output of both the reader and the ranker."""

from collections.abc import Sequence

import numpy as np

from app.answering.reranking.calibration import Calibration, Logistic, confidence_features
from app.answering.reranking.reranker import ranked_groups
from app.evaluation.metrics import expected_calibration_error, threshold_keeping
from training.rerankers.lists import AnswerList
from training.rerankers.readings import GIVEN, SWAPPED_ENTITY, SWAPPED_SNIPPETS
from training.scorers import fit_logistic

# The default threshold keeps this share of right top answers.
_KEPT = 0.94
_RANKS_CALIBRATED = 3


def fit_calibration(
    lists: Sequence[AnswerList], chances: Sequence[Sequence[float]], fitted_to: dict[str, str]
) -> tuple[Calibration, dict[str, float]]:
    """Also gives what it measures on the same lists. With a dozen coefficients, fitting flatters those little."""
    answerable = _fit_answerable(lists)
    right = _fit_right(lists, chances, answerable)
    calibration = Calibration(fitted_to=fitted_to, answerable=answerable, right=right, threshold=0)
    ranked = [(each, *ranked_groups(each.groups, own)) for each, own in zip(lists, chances, strict=True)]
    tops = np.array([calibration.scores(each.support, shares)[0] for each, _, shares in ranked])
    is_right = np.array([each.right[groups[0][0]] for each, groups, _ in ranked])
    setting = np.array([each.case.setting for each in lists])
    threshold = threshold_keeping(tops[is_right].tolist(), _KEPT)
    given = setting == GIVEN
    scores = {"calibration_error": expected_calibration_error(tops[given].tolist(), is_right[given].tolist())}
    for swap in (SWAPPED_SNIPPETS, SWAPPED_ENTITY):
        if swap in setting:
            scores[f"refused_{swap.replace(' ', '_')}"] = float(np.mean(tops[setting == swap] < threshold))
    return calibration.model_copy(update={"threshold": threshold}), scores


def _fit_answerable(lists: Sequence[AnswerList]) -> Logistic:
    # A labelled question whose passages lack its answer is no good example of either kind.
    answered = [each.support for each in lists if each.right.any()]
    unanswerable = [each.support for each in lists if not each.answerable]
    # A reader can take one drug for another with a similar name. Copies with a confident margin stand for that.
    swapped = [each.support for each in lists if each.case.setting == SWAPPED_ENTITY and each.support["rival_present"]]
    fooled = [{**each, "best_margin": other["best_margin"]} for each, other in zip(swapped, answered, strict=False)]
    rows = [*answered, *unanswerable, *fooled]
    return fit_logistic(rows, [at < len(answered) for at in range(len(rows))])


def _fit_right(lists: Sequence[AnswerList], chances: Sequence[Sequence[float]], answerable: Logistic) -> Logistic:
    rows, right, weights = [], [], []
    for each, own in zip(lists, chances, strict=True):
        if each.answerable:
            groups, shares = ranked_groups(each.groups, own)
            rows += confidence_features(shares[:_RANKS_CALIBRATED], each.support)
            for leader, *_ in groups[:_RANKS_CALIBRATED]:
                right.append(each.right[leader])
                # A miss that the other factor already explains must not count twice.
                weights.append(1.0 if each.right[leader] else answerable.probability(each.support))
    return fit_logistic(rows, right, weights)
