"""Training the lister: which of the items that the reader leads to are right, and when the text has no list."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from rich.progress import track

from app.answering.finding import Finder
from app.answering.listing.choosing import cut, distinct_items
from app.answering.listing.lister import possible_items, read_for_items
from app.answering.reranking.support import support_features
from app.cli.console import stderr
from app.corpus.documents import Document
from app.errors import InvalidInput
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.metrics import expected_calibration_error, list_scores
from app.inference.bundle import Bundle
from app.inference.in_order import in_order
from app.inference.scorer import SCORER_FILE, as_matrix
from training.bundles import write_bundle
from training.kinds.cases import cases_of, fit_refusal
from training.kinds.scorers import cross_validated, fit_scorer
from training.rerankers.readings import GIVEN, Case, Reading
from training.scorers import scorer_graph

_FEWEST_QUESTIONS = 30


def read_lists(
    questions: Sequence[LabelledQuestion], abstracts: Sequence[Document] | None, finder: Finder
) -> Iterable[Reading]:
    """Readers are trained on factoids alone, so these questions are new to the reader."""

    def read(case: Case) -> Reading:
        selection = finder.select(case.question.text, case.question.passages)
        return Reading(case, selection, read_for_items(selection, finder))

    cases = cases_of(
        [each for each in questions if each.kind == "list" and each.answers], finder.terminology, abstracts
    )
    return track(in_order(read, cases), "Reading", len(cases), console=stderr, transient=True)


def train_lister(readings: Iterable[Reading], finder: Finder, out: Path, training_data: Sequence[str]) -> Bundle:
    cases, supports, answerable, shortlists, matrices, labels = [], [], [], [], [], []
    for reading in readings:
        shortlist, rows = possible_items(reading.selection, reading.candidates, finder)
        if not rows:
            continue
        cases.append(reading.case)
        supports.append(support_features(shortlist, finder.selector.table))
        if gold := {synonym.lower().strip() for synonym in reading.case.question.synonyms}:
            names = list(rows[0])
            answerable.append(reading.case)
            shortlists.append(shortlist)
            matrices.append(as_matrix(rows, names))
            labels.append(np.array([answer.text.lower() in gold for answer in shortlist.answers]))
    if (solvable := sum(each.any() for each in labels)) < _FEWEST_QUESTIONS:
        raise InvalidInput(
            "nothing_to_learn",
            f"The reader finds an item for {solvable} list questions in these files; {_FEWEST_QUESTIONS} are needed.",
        )
    f1s, given, right = [], [], []
    predicted = cross_validated([case.original for case in answerable], matrices, labels)
    for case, shortlist, chances in zip(answerable, shortlists, predicted, strict=True):
        if case.setting == GIVEN:
            items = cut(distinct_items(shortlist.answers, shortlist.groups, chances), shortlist.question)
            f1s.append(list_scores([item.text for item in items], case.question.answers)["list_f1"])
            given += [item.score for item in items]
            right += [list_scores([item.text], case.question.answers)["list_f1"] > 0 for item in items]
    refusal, refused = fit_refusal(cases, supports)
    scores = {"cross_validated_f1": float(np.mean(f1s)), "calibration_error": expected_calibration_error(given, right)}
    return write_bundle(
        out,
        {SCORER_FILE: scorer_graph(fit_scorer(matrices, labels))},
        stage="lister",
        licence="MIT",
        training_data=list(training_data),
        scores={name: round(score, 4) for name, score in scores.items()} | refused,
        config={"features": names, "fitted_to": finder.fingerprints, **refusal},
    )
