"""Answering a factoid question: read the chosen sentences, then merge and rank what the reader found."""

import logging

from app.answering.finding import Finder
from app.answering.pooling import without_restatements
from app.answering.records import Answer, Selection
from app.answering.reranking.reranker import Reranker
from app.answering.reranking.support import support_features
from app.answering.stopwatch import Stopwatch

log = logging.getLogger(__name__)


class Factoids:
    def __init__(self, finder: Finder, reranker: Reranker) -> None:
        self._finder, self._reranker = finder, reranker
        self.calibrated = reranker.calibration.fitted_to == finder.fingerprints
        if not self.calibrated:
            log.warning(
                "Scores are not calibrated: the reranker was fitted to other bundles. See medspan-train reranker."
            )

    def answer(self, selection: Selection, min_score: float | None, clock: Stopwatch) -> list[Answer]:
        candidates = self._finder.read(selection)
        clock.lap("read")
        shortlist = self._finder.shortlist(selection, candidates)
        if not shortlist.answers:
            return []
        support = support_features(shortlist, self._finder.selector.table) if self.calibrated else None
        answers = [each for each in self._reranker.rerank(shortlist, support) if self._is_given(each, min_score)]
        return answers if min_score == 0 else without_restatements(answers, selection.question)

    def _is_given(self, answer: Answer, min_score: float | None) -> bool:
        if min_score is not None:
            return answer.score >= min_score
        if self.calibrated:
            return answer.score >= self._reranker.calibration.threshold
        return any(each.margin > 0 for each in answer.evidence)
