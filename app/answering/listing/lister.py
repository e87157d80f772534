"""Answering a list question: read, split what was read into items, score each and choose how many."""

from dataclasses import replace

from app.answering.finding import Finder
from app.answering.kinds.phrasing import as_question
from app.answering.listing.choosing import cut, distinct_items
from app.answering.listing.features import item_features
from app.answering.listing.mentions import mentions_of
from app.answering.listing.names import with_whole_names
from app.answering.records import Answer, Candidate, Selection
from app.answering.reranking.calibration import Logistic
from app.answering.reranking.features import Features
from app.answering.reranking.shortlist import Shortlist
from app.answering.reranking.support import support_features
from app.answering.stopwatch import Stopwatch
from app.answering.subject import on_subject
from app.inference.bundle import Bundle
from app.inference.scorer import FeatureScorer
from app.inference.sessions import CPU

# Items lie in more sentences than one answer does.
LIST_READING_CHARACTERS = 8000
_ITEMS_SCORED = 60


class Lister:
    provider, precision = CPU, "fp32"

    def __init__(self, bundle: Bundle, finder: Finder) -> None:
        self.bundle, self._finder = bundle, finder
        self.calibrated: bool = bundle.manifest.config["fitted_to"] == finder.fingerprints
        self._scorer = FeatureScorer(bundle)
        self._answerable = Logistic.model_validate(bundle.manifest.config["answerable"])

    def answer(self, selection: Selection, min_score: float | None, clock: Stopwatch) -> list[Answer]:
        candidates = read_for_items(selection, self._finder)
        clock.lap("read")
        shortlist, rows = possible_items(selection, candidates, self._finder)
        if not rows:
            return []
        items = distinct_items(shortlist.answers, shortlist.groups, self._scorer.score_rows(rows))
        items = with_whole_names(items, self._finder.terminology)
        if self.calibrated:
            answerable = self._answerable.probability(support_features(shortlist, self._finder.selector.table))
            refused = answerable < self.bundle.manifest.config["threshold"]
        else:
            answerable, refused = 1.0, shortlist.best_margin <= 0
        if refused and min_score is None:
            return []
        scored = [replace(item, score=item.score * answerable) for item in cut(items, selection.question)]
        return [item for item in scored if item.score >= (min_score or 0)]


def read_for_items(selection: Selection, finder: Finder) -> list[Candidate]:
    relevant = on_subject(selection, finder.selector.table)
    return finder.read(replace(relevant, question=as_question(selection.question)), LIST_READING_CHARACTERS)


def possible_items(
    selection: Selection, candidates: list[Candidate], finder: Finder
) -> tuple[Shortlist, list[Features]]:
    mentions = mentions_of(candidates, finder.terminology)
    shortlist = finder.shortlist(selection, [mention.as_candidate() for mention in mentions], _ITEMS_SCORED)
    return shortlist, item_features(selection, shortlist, mentions, finder.selector.table)
