"""The service as a system to score or to submit, which `evaluate` and `predict` share."""

from collections.abc import Sequence
from dataclasses import replace

from app.answering.records import Answer, Kind, Query, Result
from app.cli.console import progress_bar
from app.corpus.documents import Document
from app.evaluation.bioasq import Snippet
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.metrics import BIOASQ_RANKS
from app.evaluation.retrieval import MOST_RETRIEVED
from app.evaluation.scoring import Outcome, Prediction, Predictor, score_questions
from app.evaluation.submissions import as_in_pubmed, entries, ideal_answer
from app.service import Service

# Some hits may have no PMID, or share one.
_HITS_SEARCHED = 5 * MOST_RETRIEVED


class Pipeline:
    """`every_ideal` also summarises for questions that have no ideal answer to be compared with."""

    def __init__(self, service: Service, collection: str | None, auto: bool = False, every_ideal: bool = False) -> None:
        self._service, self._auto, self._every_ideal = service, auto, every_ideal
        self._collection = None if collection is None else service.library.resolve(collection)
        _ = service.answerer  # A model that fails to load is no fault of the first question.

    def __call__(self, question: LabelledQuestion, may_decline: bool) -> Prediction:
        kind = None if self._auto else question.kind
        result = self._ask(question, kind, 0.0)
        given = self._by_default(question, result) if may_decline else result.answers
        prediction = Prediction(
            ranked=() if question.kind == "summary" else entries(question.kind, (each.text for each in result.answers)),
            chosen=given[0].text if given else "",
            ideal=self._ideal(question, result) if self._every_ideal or question.ideal_answers else None,
            recognised=result.kind if self._auto else None,
        )
        return self._with_retrieval(prediction, question.text, self._collection) if self._collection else prediction

    def _ask(self, question: LabelledQuestion, kind: Kind | None, min_score: float | None) -> Result:
        passages = None if self._collection else question.passages
        return self._service.answer(
            Query(question.text, passages, self._collection, None, BIOASQ_RANKS, min_score, kind)
        )

    def _by_default(self, question: LabelledQuestion, result: Result) -> Sequence[Answer]:
        """What the default threshold lets through. A calibrated factoid need not be read again to tell."""
        if result.kind == "factoid" and result.calibrated:
            return [each for each in result.answers if each.score >= self._service.answerer.factoid_threshold]
        return self._ask(question, result.kind, None).answers

    def _ideal(self, question: LabelledQuestion, result: Result) -> str:
        if result.kind != "summary":
            if question.kind == "summary":  # It was taken for another kind, and this is what a user would have got.
                return ideal_answer(each.text for each in result.answers)
            result = self._ask(question, "summary", 0.0)
        return ideal_answer(each.span.quote for answer in result.answers for each in answer.evidence)

    def _with_retrieval(self, prediction: Prediction, question: str, collection: str) -> Prediction:
        articles: dict[str, Document] = {}
        for hit in self._service.library.search(collection, question, _HITS_SEARCHED):
            pmid = str(hit.document.metadata.get("pmid"))
            if pmid.isdecimal() and pmid not in articles and len(articles) < MOST_RETRIEVED:
                articles[pmid] = as_in_pubmed(hit.document)
        spans = [each.span for each in self._service.answerer.select(question, list(articles.values()))]
        sections = {"title": "title", "text": "abstract"}
        snippets = tuple(
            Snippet(str(span.document.metadata["pmid"]), sections[span.field], span.start, span.end, span.quote)
            for span in spans[:MOST_RETRIEVED]
        )
        return replace(prediction, pmids=tuple(articles), snippets=snippets)


def bare_reader(service: Service) -> Predictor:
    answerer = service.answerer

    def predict(question: LabelledQuestion, may_decline: bool) -> Prediction:
        candidates = answerer.extract(question.text, question.passages, BIOASQ_RANKS)
        ranked = tuple(candidate.span.quote for candidate in candidates)
        answers = bool(candidates) and (candidates[0].margin > 0 or not may_decline)
        return Prediction(ranked, ranked[0] if answers else "")

    return predict


def outcomes_of(label: str, questions: Sequence[LabelledQuestion], predict: Predictor) -> list[Outcome]:
    outcomes = []
    with progress_bar(label, len(questions)) as update:
        for outcome in score_questions(questions, predict):
            outcomes.append(outcome)
            update(len(outcomes))
    return outcomes
