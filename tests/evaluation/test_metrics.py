import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, ndcg_score

from app.evaluation import metrics

seeded = settings(derandomize=True, max_examples=30, deadline=None)


@pytest.mark.parametrize(
    ("ranked", "expected"),
    [
        (["il-6"], (1, 1, 1)),
        (["IL6", "the IL-6", "Interleukin 6", "IL-6"], (0, 1, 1 / 3)),
        ([*"abcde", "IL-6"], (0, 0, 0)),
        ([], (0, 0, 0)),
    ],
)
def test_bioasq_matches_lower_case_strings_among_five(ranked, expected):
    scores = metrics.factoid_scores(ranked, ["IL-6", "interleukin 6"])
    assert (scores["strict"], scores["lenient"], scores["mrr"]) == expected


@pytest.mark.parametrize(
    ("prediction", "gold", "em", "f1"),
    [
        ("The  T-cells.", ["tcells"], 1, 1),
        ("red red cells", ["red cells of blood", "cells"], 0, 4 / 7),
        ("", [], 1, 1),
        ("aspirin", [], 0, 0),
        ("", ["aspirin", "the"], 0, 0),
    ],
)
def test_squad_scores(prediction, gold, em, f1):
    assert metrics.squad_scores(prediction, gold) == pytest.approx({"em": em, "f1": f1})


@seeded
@given(st.lists(st.integers(0, 3), min_size=2, max_size=25).filter(any))
def test_ranking_metrics_agree_with_scikit_learn(gains):
    scores = range(len(gains), 0, -1)
    relevant = [gain > 0 for gain in gains]
    by_id = {str(place): gain for place, gain in enumerate(gains)}
    assert metrics.average_precision(relevant) == pytest.approx(average_precision_score(relevant, scores))
    assert metrics.ndcg(list(by_id), by_id) == pytest.approx(ndcg_score([gains], [scores], k=10))


def test_ndcg_counts_relevant_documents_that_were_missed():
    assert metrics.ndcg(["a"], {"a": 1, "b": 1}) == pytest.approx(1 / (1 + 1 / math.log2(3)))


def test_the_interval_matches_theory_and_repeats():
    values = [1.0] * 300 + [0.0] * 700
    estimate = metrics.bootstrap(values)
    margin = 1.96 * math.sqrt(0.3 * 0.7 / 1000)
    assert (estimate.low, estimate.mean, estimate.high) == pytest.approx((0.3 - margin, 0.3, 0.3 + margin), abs=0.002)
    assert metrics.bootstrap(values) == estimate


def test_pairing_finds_a_small_steady_gain():
    better, worse = [1] * 56 + [0] * 44, [1] * 50 + [0] * 50
    assert metrics.bootstrap(better).low < metrics.bootstrap(worse).mean
    assert metrics.paired_bootstrap(better, worse).low > 0


def test_calibration_error_weights_bins_by_size():
    scores, right = [0.25] * 4 + [1.0] * 2, [True, False, False, False, True, False]
    assert metrics.expected_calibration_error(scores, right) == pytest.approx(0.5 * 2 / 6)


@seeded
@given(st.lists(st.floats(0, 1), min_size=1), st.integers(1, 100))
def test_the_threshold_is_the_highest_that_keeps_the_share(scores, percent):
    threshold = metrics.threshold_keeping(scores, percent / 100)
    above, reaching = sum(score > threshold for score in scores), sum(score >= threshold for score in scores)
    assert above * 100 < percent * len(scores) <= reaching * 100
