"""What a search engine offers, and what goes into it. An index holds keys and terms only: documents are in SQL."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Protocol

from app.corpus.documents import Document
from app.corpus.filters import Filters
from app.text.terms import ANALYSER_VERSION, search_terms

# Raise the first number with any change to the fields or to what goes in them.
INDEX_FORMAT = f"3.{ANALYSER_VERSION}"
_TITLE_WEIGHT = 2

Written = Iterable[tuple[int, Document]]


def indexed_terms(document: Document) -> str:
    return " ".join(search_terms(document.title or "") * _TITLE_WEIGHT + search_terms(document.text))


def query_terms(query: str) -> list[str]:
    return list(dict.fromkeys(search_terms(query)))


class Index(Protocol):
    """One collection's. Callers let one writer in at a time; any number may search meanwhile."""

    @property
    def revision(self) -> int | None:
        """The collection's revision that searches now see; None without a usable index."""

    def refresh(self) -> None:
        """Picks up whatever any process has committed."""

    def rebuild(self, written: Written, revision: int) -> None:
        """Builds beside the old index, which serves searches until the new one is whole."""

    def update(self, written: Written, removed: list[int], revision: int) -> None:
        """Harmless to repeat, which is how a crash before the revision is saved heals."""

    def search(self, terms: list[str], top_k: int, filters: Filters | None) -> list[tuple[int, float]] | None:
        """Keys and scores, best first; None if the index has gone. With no terms, every document matches."""


class SearchEngine(Protocol):
    # Whether every host sees the same indexes.
    is_shared: bool

    def index(self, name: str) -> Index: ...

    def lock(self, name: str, wait_seconds: float) -> AbstractContextManager[None]:
        """Keeps out the index's other writers. Raises TimeoutError."""

    def local_names(self) -> set[str]:
        """The indexes that only this host can drop."""

    def drop(self, name: str) -> None: ...

    def check(self) -> None:
        """Raises if the engine cannot be reached."""

    def close(self) -> None: ...
