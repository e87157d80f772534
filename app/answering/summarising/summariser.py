"""Answering a summary question with quoted sentences."""

from dataclasses import replace

from app.answering.finding import Finder
from app.answering.kinds.phrasing import topic_of
from app.answering.records import Answer, Candidate, Selection
from app.answering.reranking.calibration import Logistic
from app.answering.reranking.features import Features
from app.answering.reranking.support import support_features
from app.answering.stopwatch import Stopwatch
from app.answering.subject import on_subject
from app.answering.summarising.choosing import choose_sentences
from app.answering.summarising.quotes import quote_features, quotes_of
from app.inference.bundle import Bundle
from app.inference.scorer import FeatureScorer
from app.inference.sessions import CPU
from app.text.terms import search_terms


class Summariser:
    """A summary is neither right nor wrong, so its score is only the chance that the text is on the subject."""

    provider, precision, calibrated = CPU, "fp32", False

    def __init__(self, bundle: Bundle, finder: Finder) -> None:
        self.bundle, self._finder = bundle, finder
        self._scorer = FeatureScorer(bundle)
        self._on_subject = Logistic.model_validate(bundle.manifest.config["answerable"])

    def answer(self, selection: Selection, min_score: float | None, clock: Stopwatch) -> list[Answer]:
        if not (quotes := quotes_of(on_subject(selection, self._finder.selector.table))):
            return []
        score = self._on_subject.probability(subject_features(selection, self._finder))
        if score < (self.bundle.manifest.config["threshold"] if min_score is None else min_score):
            return []
        worth = self._scorer.score_columns(quote_features(selection, quotes, self._finder.selector.table))
        spans = choose_sentences(quotes, worth.tolist(), frozenset(search_terms(topic_of(selection.question))))
        evidence = tuple(Candidate(span, span, 0.0) for span in spans)
        return [Answer(" ".join(span.quote for span in spans), score, evidence)] if spans else []


def subject_features(selection: Selection, finder: Finder) -> Features:
    topic = replace(selection, question=topic_of(selection.question))
    support = support_features(finder.shortlist(topic, []), finder.selector.table)
    return {name: support[name] for name in ("rarest_missing", "share_missing", "subject_missing")}
