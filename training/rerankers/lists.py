"""Readings as labelled feature lists, and rankers cross-validated on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.pipeline import Pipeline

from app.answering.finding import Finder
from app.answering.reranking.features import FEATURE_GROUPS, Features, answer_features
from app.answering.reranking.reranker import ranked_groups
from app.answering.reranking.support import support_features
from app.errors import InvalidInput
from app.evaluation.metrics import reciprocal_rank
from app.inference.scorer import as_matrix
from training.rerankers.algorithms import fit_ranker
from training.rerankers.readings import Case, Reading
from training.scorers import out_of_fold

_FEWEST_SOLVABLE = 20


@dataclass(frozen=True)
class AnswerList:
    """`features` has a matrix for each feature group, and `names` its columns."""

    case: Case
    texts: list[str]
    groups: list[list[int]]
    right: NDArray[np.bool_]
    pooled_scores: list[float]
    best_span_scores: list[float]
    features: dict[str, NDArray[np.float32]]
    names: dict[str, list[str]]
    support: Features

    @property
    def answerable(self) -> bool:
        return not self.case.question.unanswerable

    def matrix(self, groups: Sequence[str]) -> NDArray[np.float32]:
        return np.hstack([self.features[group] for group in groups])

    def reciprocal_rank(self, chances: Sequence[float], merged: bool = True) -> float:
        groups = self.groups if merged else [[at] for at in range(len(self.texts))]
        ranked = [self.texts[group[0]] for group in ranked_groups(groups, chances)[0]]
        return reciprocal_rank(ranked, self.case.question.synonyms)


def answer_lists(readings: Iterable[Reading], finder: Finder) -> list[AnswerList]:
    lists = []
    for reading in readings:
        shortlist = finder.shortlist(reading.selection, reading.candidates)
        if not shortlist.answers:
            continue
        rows = {group: answer_features(shortlist, [group]) for group in FEATURE_GROUPS}
        texts = [answer.text for answer in shortlist.answers]
        lists.append(
            AnswerList(
                reading.case,
                texts,
                shortlist.groups,
                np.array([reciprocal_rank([text], reading.case.question.synonyms) == 1 for text in texts]),
                [share / (1 + share) for share in shortlist.shares],
                [expit(answer.evidence[0].margin - shortlist.best_margin) for answer in shortlist.answers],
                {group: as_matrix(each, list(each[0])) for group, each in rows.items()},
                {group: list(each[0]) for group, each in rows.items()},
                support_features(shortlist, finder.selector.table),
            )
        )
    if (solvable := len({each.case.original for each in lists if each.right.any()})) < _FEWEST_SOLVABLE:
        raise InvalidInput(
            "nothing_to_learn",
            f"The reader finds the answer to {solvable} of these factoid questions; {_FEWEST_SOLVABLE} are needed.",
        )
    return lists


def fit(lists: Sequence[AnswerList], algorithm: str, groups: Sequence[str], seed: int) -> Pipeline:
    answerable = [each for each in lists if each.answerable]
    return fit_ranker(
        algorithm, [each.matrix(groups) for each in answerable], [each.right for each in answerable], seed
    )


def out_of_fold_chances(
    lists: Sequence[AnswerList], algorithm: str, groups: Sequence[str], seed: int
) -> list[list[float]]:
    questions, matrices = [each.case.original for each in lists], [each.matrix(groups) for each in lists]
    return out_of_fold(questions, matrices, lambda seen: fit([lists[at] for at in seen], algorithm, groups, seed), 4)
