"""The stages, joined."""

import time
from collections.abc import Sequence

from app.answering.excerpts import excerpts_of, sentences_of, whole_documents, within_budget
from app.answering.pooling import pool
from app.answering.reading import Reader
from app.answering.records import Candidate, Result, Sentence
from app.answering.selection import rank_sentences
from app.corpus.documents import Document
from app.inference.catalogue import active_bundle
from app.inference.model import PairModel
from app.settings import Settings

READING_BUDGET_CHARACTERS = 3000


class Answerer:
    def __init__(self, settings: Settings) -> None:
        reader = PairModel(active_bundle("reader", settings), settings)
        self.models = {"reader": reader}
        self._reader = Reader(reader.encoder, reader.run)

    def select(self, question: str, documents: Sequence[Document]) -> list[Sentence]:
        return rank_sentences(question, sentences_of(documents))

    def extract(self, question: str, documents: Sequence[Document], top_k: int) -> list[Candidate]:
        return self._reader.read(question, whole_documents(documents))[:top_k]

    def answer(self, question: str, documents: Sequence[Document], top_k: int, min_score: float | None) -> Result:
        clock = _Stopwatch()
        sentences = within_budget(self.select(question, documents), READING_BUDGET_CHARACTERS)
        clock.lap("select")
        candidates = self._reader.read(question, excerpts_of(sentences))
        clock.lap("read")
        answers = pool(candidates)
        if min_score is None:
            answers = [answer for answer in answers if answer.evidence[0].margin > 0]
        else:
            answers = [answer for answer in answers if answer.score >= min_score]
        clock.lap("rerank")
        return Result(answers[:top_k], calibrated=False, timings_ms=clock.laps)


class _Stopwatch:
    def __init__(self) -> None:
        self.laps: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, stage: str) -> None:
        previous, self._last = self._last, time.perf_counter()
        self.laps[stage] = (self._last - previous) * 1000
