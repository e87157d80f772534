"""The stages, joined."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace

from app.answering.excerpts import whole_documents
from app.answering.finding import Finder
from app.answering.pooling import without_restatements
from app.answering.records import Answer, Candidate, Kind, Result, Selection, Sentence
from app.answering.reranking.offered import Offer, is_placed, place_offers
from app.answering.reranking.reranker import Reranker
from app.answering.reranking.shortlist import SENTENCES_CONSULTED
from app.answering.reranking.support import support_features
from app.corpus.documents import Document
from app.errors import TooLarge
from app.inference.catalogue import active_bundle
from app.inference.model import StageModel
from app.settings import Settings
from app.text.sentences import asking_part

MAX_EXTRACTED_CHARACTERS = 1_000_000
_NEAREST_SHOWN = 3

log = logging.getLogger(__name__)


class Answerer:
    def __init__(self, settings: Settings) -> None:
        self._finder = Finder(settings)
        self._reranker = Reranker(active_bundle("reranker", settings))
        self.calibrated = self._reranker.calibration.fitted_to == self._finder.fingerprints
        if not self.calibrated:
            log.warning(
                "Scores are not calibrated: the reranker was fitted to other bundles. See medspan-train reranker."
            )
        self.models: dict[str, StageModel] = {
            "selector": self._finder.selector,
            "reader": self._finder.reader_model,
            "reranker": self._reranker,
        }

    def select(self, question: str, documents: Sequence[Document]) -> Sequence[Sentence]:
        return self._finder.select(question, documents).sentences

    def extract(self, question: str, documents: Sequence[Document], top_k: int) -> list[Candidate]:
        if sum(len(each.text) + len(each.title or "") for each in documents) > MAX_EXTRACTED_CHARACTERS:
            raise TooLarge(
                "too_much_text",
                f"The reader alone takes {MAX_EXTRACTED_CHARACTERS:,} characters at most. /answer selects from more.",
            )
        return self._finder.reader.read(asking_part(question), whole_documents(documents))[:top_k]

    def answer(
        self,
        question: str,
        documents: Sequence[Document],
        top_k: int,
        min_score: float | None,
        kind: Kind | None = None,
    ) -> Result:
        clock = _Stopwatch()
        selection = self._finder.select(question, documents)
        clock.lap("select")
        candidates = self._finder.read(selection)
        clock.lap("read")
        answers = [each for each in self._ranked(selection, candidates) if self._is_given(each, min_score)]
        if min_score != 0:
            answers = without_restatements(answers, selection.question)
        clock.lap("rerank")
        nearest = [] if answers else _nearest(selection)
        return Result(selection.expected, answers[:top_k], self.calibrated, clock.laps, "factoid", nearest)

    def rerank(self, question: str, documents: Sequence[Document], offers: Sequence[Offer]) -> Result:
        """Never calibrated: nothing is known of how the offers were found."""
        clock = _Stopwatch()
        selection = self._finder.select(question, documents)
        clock.lap("select")
        shortlist = self._finder.shortlist(selection, place_offers(offers, selection.sentences), len(offers))
        ranked = self._reranker.rerank(shortlist, None)
        answers = [replace(each, evidence=tuple(filter(is_placed, each.evidence))) for each in ranked]
        clock.lap("rerank")
        return Result(selection.expected, answers, False, clock.laps)

    def _ranked(self, selection: Selection, candidates: Sequence[Candidate]) -> list[Answer]:
        shortlist = self._finder.shortlist(selection, candidates)
        if not shortlist.answers:
            return []
        support = support_features(shortlist, self._finder.selector.table) if self.calibrated else None
        return self._reranker.rerank(shortlist, support)

    def _is_given(self, answer: Answer, min_score: float | None) -> bool:
        if min_score is not None:
            return answer.score >= min_score
        if self.calibrated:
            return answer.score >= self._reranker.calibration.threshold
        return any(each.margin > 0 for each in answer.evidence)


def _nearest(selection: Selection) -> list[Candidate]:
    distinct = {each.span.quote: each for each in reversed(selection.sentences[:SENTENCES_CONSULTED])}
    return [each.quoted_whole() for each in sorted(distinct.values(), key=lambda each: -each.score)[:_NEAREST_SHOWN]]


class _Stopwatch:
    def __init__(self) -> None:
        self.laps: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, stage: str) -> None:
        previous, self._last = self._last, time.perf_counter()
        self.laps[stage] = (self._last - previous) * 1000
