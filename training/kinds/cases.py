"""List and summary questions in each setting that they are served in, and learning when to give no answer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from app.answering.reranking.features import Features
from app.corpus.documents import Document
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.metrics import threshold_keeping
from app.text.terminology import Terminology
from training.data_folder import retrieve
from training.rerankers.readings import GIVEN, RETRIEVED, SWAPPED_ENTITY, SWAPPED_SNIPPETS, Case, unanswerable_cases
from training.scorers import fit_logistic

_MIXED = "passages mixed"
_PASSAGES_MIXED = 6
# The default threshold keeps this share of the questions whose passages are their own.
_KEPT = 0.96


def cases_of(
    questions: Sequence[LabelledQuestion], terminology: Terminology, abstracts: Sequence[Document] | None
) -> list[Case]:
    """Some questions are also asked with another's passages among their own. One that cites any of `abstracts` is
    also asked of them all."""
    cases = [Case(GIVEN, each.text, each) for each in questions] + unanswerable_cases(questions, terminology)
    by_text = {each.text: each for each in questions}
    for swapped in [case for case in cases if case.setting == SWAPPED_SNIPPETS]:
        own = by_text[swapped.original]
        passages = own.passages[:_PASSAGES_MIXED] + swapped.question.passages[:_PASSAGES_MIXED]
        cases.append(Case(_MIXED, own.text, replace(own, passages=passages)))
    held = {document.id for document in abstracts or ()}
    if citing := [each for each in questions if not held.isdisjoint(each.pmids)]:
        for question, found in zip(citing, retrieve(citing, abstracts or ()), strict=True):
            cases.append(Case(RETRIEVED, question.text, replace(question, passages=tuple(found))))
    return cases


def fit_refusal(cases: Sequence[Case], supports: Sequence[Features]) -> tuple[dict[str, Any], dict[str, float]]:
    """The manifest's `answerable` and `threshold`, and the share of each unanswerable setting that they refuse."""
    model = fit_logistic(supports, [not case.question.unanswerable for case in cases])
    chances, settings = np.array([model.probability(each) for each in supports]), np.array([c.setting for c in cases])
    threshold = threshold_keeping(chances[settings == GIVEN].tolist(), _KEPT)
    refused = {
        f"refused_{swap.replace(' ', '_')}": round(float(np.mean(chances[settings == swap] < threshold)), 4)
        for swap in (SWAPPED_SNIPPETS, SWAPPED_ENTITY)
        if swap in settings
    }
    return {"answerable": model.model_dump(), "threshold": threshold}, refused
