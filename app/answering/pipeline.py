"""The stages, joined."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from app.answering.excerpts import whole_documents
from app.answering.factoids import Factoids
from app.answering.finding import Finder
from app.answering.judging.judge import Judge
from app.answering.kinds.classifier import KindClassifier
from app.answering.listing.lister import Lister
from app.answering.records import Answer, Candidate, Kind, Result, Selection, Sentence
from app.answering.reranking.offered import Offer, is_placed, place_offers
from app.answering.reranking.reranker import Reranker
from app.answering.reranking.shortlist import SENTENCES_CONSULTED
from app.answering.stopwatch import Stopwatch
from app.answering.summarising.summariser import Summariser
from app.corpus.documents import Document
from app.errors import TooLarge
from app.inference.catalogue import active_bundle
from app.inference.loading import BackgroundLoad
from app.inference.model import PlainStage, StageModel
from app.inference.urgency import current_work
from app.settings import Settings
from app.text.sentences import asking_part

MAX_EXTRACTED_CHARACTERS = 1_000_000
_NEAREST_SHOWN = 3


class Responder(Protocol):
    """Answers one kind of question from the selected sentences."""

    @property
    def calibrated(self) -> bool: ...
    def answer(self, selection: Selection, min_score: float | None, clock: Stopwatch) -> list[Answer]: ...


class Answerer:
    def __init__(self, settings: Settings) -> None:
        self._finder = Finder(settings)
        self._classifier = KindClassifier(active_bundle("classifier", settings), self._finder.analyser)
        self._reranker = Reranker(active_bundle("reranker", settings))
        self._factoids = Factoids(self._finder, self._reranker)
        self._lister = Lister(active_bundle("lister", settings), self._finder)
        self._summariser = Summariser(active_bundle("summariser", settings), self._finder)
        judge = active_bundle("judge", settings)
        self.judge = BackgroundLoad(
            "judge", judge, settings, lambda: Judge(judge, settings, self._finder), "other kinds of question work now"
        )
        self.calibrated = self._factoids.calibrated
        self.factoid_threshold = self._reranker.calibration.threshold

    @property
    def models(self) -> dict[str, StageModel]:
        """The stages that are loaded."""
        models: list[StageModel] = [
            *map(PlainStage, [*self._finder.bundles.values(), self._classifier.bundle]),
            *(self._finder.selector, self._finder.reader_model, self._reranker, self._lister, self._summariser),
            *([self.judge.loaded.model] if self.judge.loaded else []),
        ]
        return {model.bundle.manifest.stage: model for model in models}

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
        clock = Stopwatch()
        kind = kind or self._classifier.classify(question)
        responder = self._responder(kind)
        selection = self._finder.select(question, documents)
        clock.lap("select")
        answers = responder.answer(selection, min_score, clock)
        clock.lap("rerank")
        given = answers if kind == "list" else answers[:top_k]
        nearest = [] if answers else _nearest(selection)
        return Result(selection.expected, given, responder.calibrated, clock.laps, kind, nearest)

    def rerank(self, question: str, documents: Sequence[Document], offers: Sequence[Offer]) -> Result:
        """Never calibrated: nothing is known of how the offers were found."""
        clock = Stopwatch()
        selection = self._finder.select(question, documents)
        clock.lap("select")
        shortlist = self._finder.shortlist(selection, place_offers(offers, selection.sentences), len(offers))
        ranked = self._reranker.rerank(shortlist, None)
        answers = [replace(each, evidence=tuple(filter(is_placed, each.evidence))) for each in ranked]
        clock.lap("rerank")
        return Result(selection.expected, answers, False, clock.laps)

    def _responder(self, kind: Kind) -> Responder:
        if kind == "yesno":
            # Commands and jobs wait for a download. A request is told how far it has come.
            return self.judge.get(patient=current_work.get() is None)
        if kind == "list":
            return self._lister
        return self._summariser if kind == "summary" else self._factoids


def _nearest(selection: Selection) -> list[Candidate]:
    distinct = {each.span.quote: each for each in reversed(selection.sentences[:SENTENCES_CONSULTED])}
    return [each.quoted_whole() for each in sorted(distinct.values(), key=lambda each: -each.score)[:_NEAREST_SHOWN]]
