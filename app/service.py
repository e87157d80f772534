"""Everything behind the API and the commands: the collections and the answering pipeline, joined."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from app.answering.pipeline import Answerer
from app.answering.records import Query, Result
from app.corpus.documents import Document
from app.corpus.library import Library
from app.errors import InvalidInput, MedspanError, Unavailable
from app.inference.catalogue import DEFAULT_BUNDLES, active_bundle
from app.inference.in_order import in_order
from app.inference.loading import BackgroundLoad
from app.inference.model import PlainStage, StageModel
from app.inference.urgency import stop_if_abandoned
from app.settings import Settings

if TYPE_CHECKING:
    from app.corpus.jobs.runner import JobRunner
    from app.synthesis.loading import Synthesisers

DOCUMENTS_RETRIEVED = 10

log = logging.getLogger(__name__)


class Service:
    """The library and the models each open on first use, so a command pays only for what it needs."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.record_stages: Callable[[Mapping[str, float]], None] = lambda timings_ms: None
        self._answerer: Answerer | None = None
        self._loading = threading.Lock()
        self._load_ahead: BackgroundLoad[Answerer] | None = None

    @cached_property
    def library(self) -> Library:
        return Library(self.settings)

    @cached_property
    def jobs(self) -> "JobRunner":
        from app.corpus.jobs.runner import JobRunner

        return JobRunner(self.settings, self.library)

    @cached_property
    def synthesisers(self) -> "Synthesisers":
        from app.synthesis.loading import Synthesisers

        # From Python 3.12 several threads may get here at once, and each set would load its own generator.
        return vars(self).setdefault("synthesisers", Synthesisers(self.settings, lambda: self.answerer))

    @property
    def answerer(self) -> Answerer:
        """Waits for a load in progress, and tries again after one that failed."""
        with self._loading:
            if self._answerer is None:
                self._answerer = Answerer(self.settings)
            return self._answerer

    def models(self) -> dict[str, StageModel]:
        """Every stage, loaded or not."""
        loaded = self.answerer.models | self.synthesisers.models
        return {each: loaded.get(each) or PlainStage(active_bundle(each, self.settings)) for each in DEFAULT_BUNDLES}

    def load_in_background(self) -> None:
        """The reader first, so that other kinds of question are served while the judge downloads."""
        reader = active_bundle("reader", self.settings)
        ahead = BackgroundLoad("reader", reader, self.settings, lambda: self.answerer, "every question needs it")
        self._load_ahead = ahead

        def load() -> None:
            try:
                ahead.get().judge.get()
            except Exception as error:
                log.error("The models did not load: %s", error, exc_info=not isinstance(error, MedspanError))

        threading.Thread(target=load, name="load-models", daemon=True).start()

    def check_ready(self) -> None:
        if self._load_ahead:
            self._load_ahead.check()
            self.answerer.judge.check()
        elif self._answerer is None:
            raise Unavailable("not_ready", "The models load when the first question is asked.")

    def answer(self, query: Query) -> Result:
        stop_if_abandoned()
        started = time.perf_counter()
        documents = self._documents_for(query)
        retrieve_ms = (time.perf_counter() - started) * 1000
        result = self.answerer.answer(query.question, documents, query.top_k, query.min_score, query.kind)
        timings_ms = {"retrieve": retrieve_ms, **result.timings_ms}
        self.record_stages(timings_ms)
        return replace(result, timings_ms=timings_ms)

    def answer_all(self, queries: Sequence[Query]) -> Iterator[Result]:
        return in_order(self.answer, queries)

    def _documents_for(self, query: Query) -> list[Document]:
        if query.passages is None:
            hits = self.library.search(query.collection, query.question, DOCUMENTS_RETRIEVED, query.filters)
            return [hit.document for hit in hits]
        if query.collection is not None:
            raise InvalidInput("two_sources", "Give either passages or a collection, not both.")
        return [passage for passage in query.passages if query.filters is None or query.filters.matches(passage)]

    def close(self) -> None:
        if "jobs" in vars(self):
            self.jobs.stop()
        if "library" in vars(self):
            self.library.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
