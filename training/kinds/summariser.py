"""Training the summariser: which sentences an expert's answer draws on, and when text is off the subject."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rich.progress import track

from app.answering.finding import Finder
from app.answering.kinds.phrasing import topic_of
from app.answering.subject import on_subject
from app.answering.summarising.choosing import choose_sentences
from app.answering.summarising.quotes import Quote, quote_features, quotes_of, word_pairs
from app.answering.summarising.summariser import subject_features
from app.cli.console import stderr
from app.corpus.documents import Document
from app.errors import InvalidInput
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.rouge import rouge_2
from app.inference.bundle import Bundle
from app.inference.scorer import SCORER_FILE, feature_matrix
from app.text.terms import search_terms
from training.bundles import write_bundle
from training.kinds.cases import cases_of, fit_refusal
from training.kinds.scorers import cross_validated, fit_scorer
from training.rerankers.readings import GIVEN
from training.scorers import scorer_graph

_FEWEST_QUESTIONS = 30


def train_summariser(
    questions: Sequence[LabelledQuestion],
    distractors: Sequence[Document] | None,
    finder: Finder,
    out: Path,
    training_data: list[str],
) -> Bundle:
    usable = [each for each in questions if each.kind == "summary" and each.ideal_answers and each.passages]
    if len(usable) < _FEWEST_QUESTIONS:
        raise InvalidInput(
            "nothing_to_learn",
            f"These files have {len(usable)} summary questions with ideal answers; {_FEWEST_QUESTIONS} are needed.",
        )
    cases = cases_of(usable, finder.terminology, distractors)
    supports, answerable, quotes, columns = [], [], [], []
    for case in track(cases, "Describing sentences", console=stderr, transient=True):
        selection = finder.select(case.question.text, case.question.passages)
        supports.append(subject_features(selection, finder))
        if not case.question.unanswerable and (own := quotes_of(on_subject(selection, finder.selector.table))):
            answerable.append(case)
            quotes.append(own)
            columns.append(quote_features(selection, own, finder.selector.table))
    names = list(columns[0])
    matrices = [feature_matrix(each, names) for each in columns]
    labels = [_worth(own, case.question) for own, case in zip(quotes, answerable, strict=True)]
    predicted = cross_validated([case.original for case in answerable], matrices, labels)
    rouges = [
        _rouge(case.question, own, worth)
        for case, own, worth in zip(answerable, quotes, predicted, strict=True)
        if case.setting == GIVEN
    ]
    refusal, scores = fit_refusal(cases, supports)
    return write_bundle(
        out,
        {SCORER_FILE: scorer_graph(fit_scorer(matrices, labels))},
        stage="summariser",
        licence="MIT",
        training_data=training_data,
        scores={"cross_validated_rouge2_f1": round(float(np.mean(rouges)), 4), **scores},
        config={"features": names, **refusal},
    )


def _worth(quotes: list[Quote], question: LabelledQuestion) -> np.ndarray:
    ideals = [word_pairs(answer) for answer in question.ideal_answers]
    return np.array([np.mean([len(q.pairs & ideal) for ideal in ideals]) / max(1, len(q.pairs)) for q in quotes])


def _rouge(question: LabelledQuestion, quotes: list[Quote], worth: list[float]) -> float:
    spans = choose_sentences(quotes, worth, frozenset(search_terms(topic_of(question.text))))
    return rouge_2(" ".join(span.quote for span in spans), question.ideal_answers)["rouge2_f1"]
