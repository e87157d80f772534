"""What a table asks, and of which papers. The API's request, a job's options and the command all make one."""

from collections.abc import Collection, Iterator
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints

from app.answering.records import Kind
from app.corpus.documents import Document
from app.corpus.filters import Filters
from app.corpus.library import Library
from app.request_model import RequestModel

MAX_QUESTIONS = 50
HITS_BY_DEFAULT = 100
MAX_HITS = 10_000

_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1_000, pattern=r"\S")]


class Column(RequestModel):
    question: _Words
    type: Literal["auto", Kind] = "auto"


def _as_column(value: Any) -> Any:
    return {"question": value} if isinstance(value, str) else value


class TablePlan(RequestModel):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"questions": ["What was the sample size?", "Which drug was tested?"]}]},
    )

    questions: list[Annotated[Column, BeforeValidator(_as_column, json_schema_input_type=_Words | Column)]] = Field(
        min_length=1, max_length=MAX_QUESTIONS, fail_fast=True
    )
    filters: Filters | None = None
    query: _Words | None = Field(None, description="Take the best matches for this search, best first.")
    limit: int | None = Field(
        None,
        ge=1,
        le=10**9,
        description=f"The most papers. By default all; with a query {HITS_BY_DEFAULT}, and never over {MAX_HITS:,}.",
    )
    min_score: float | None = Field(None, ge=0, le=1, description="Leave it out for the default; 0 keeps every guess.")

    @property
    def hits(self) -> int:
        """The most papers that a query gives."""
        return min(self.limit or HITS_BY_DEFAULT, MAX_HITS)

    def papers(self, library: Library, collection: str, done: Collection[str] = ()) -> Iterator[tuple[Document, float]]:
        """Those not `done`, each with the share of the table that is filled once it has its row."""
        found = self._searched(library, collection) if self.query else self._listed(library, collection)
        taken, limit = len(done), self.hits if self.query else self.limit
        for document, share in found:
            if limit and taken >= limit:
                return
            if document.id not in done:
                taken += 1
                yield document, max(share, taken / limit if limit else 0)

    def _searched(self, library: Library, collection: str) -> Iterator[tuple[Document, float]]:
        hits = library.search(collection, self.query or "", self.hits, self.filters)
        return ((hit.document, rank / len(hits)) for rank, hit in enumerate(hits, 1))

    def _listed(self, library: Library, collection: str) -> Iterator[tuple[Document, float]]:
        size, documents = library.collection(collection).documents, library.documents(collection)
        # The index finds a few papers at once. When many pass, the models take far longer than looking at every one.
        if self.filters and len(hits := library.search(collection, None, MAX_HITS, self.filters)) < MAX_HITS:
            size, documents = len(hits), iter(sorted((hit.document for hit in hits), key=lambda paper: paper.id))
        for place, document in enumerate(documents, 1):
            if self.filters is None or self.filters.matches(document):
                yield document, place / max(size, place)
