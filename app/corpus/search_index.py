"""One collection's BM25 index in tantivy. It holds keys and terms only: documents are read from SQL."""

import json
import shutil
import threading
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from uuid import uuid4

import tantivy
from tantivy import FieldType, Occur, Query

from app.corpus.documents import Document
from app.corpus.filters import Filters, labels_of, year_of
from app.text.terms import ANALYSER_VERSION, search_terms

# Raise the first number with any change to the fields or to what goes in them.
INDEX_FORMAT = f"2.{ANALYSER_VERSION}"
_WRITER_BYTES = 96_000_000
_TITLE_WEIGHT = 2

_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_integer_field("key", indexed=True, fast=True)
    .add_integer_field("year", fast=True)
    .add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    .add_text_field("labels", tokenizer_name="raw", index_option="basic")
    .build()
)


@dataclass(frozen=True, slots=True)
class _State:
    format: str
    generation: str
    revision: int


class SearchIndex:
    """Callers let one writer in at a time. Any number of threads and processes may search meanwhile."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._refreshing = threading.Lock()
        self._loaded: tuple[_State, tantivy.Searcher] | None = None

    @property
    def revision(self) -> int | None:
        """The collection's revision that searches now see; None without a usable index."""
        return self._loaded[0].revision if self._loaded else None

    def refresh(self) -> None:
        """Picks up whatever any process has committed."""
        with self._refreshing:
            self._loaded = self._load()

    def _load(self) -> tuple[_State, tantivy.Searcher] | None:
        try:
            state = _State(**json.loads((self._folder / "state.json").read_bytes()))
            if state.format != INDEX_FORMAT:
                return None
            return self._loaded if self._loaded and self._loaded[0] == state else (state, self._open(state).searcher())
        except (OSError, ValueError, TypeError):
            return None

    def rebuild(self, written: Iterable[tuple[int, Document]], revision: int) -> None:
        """Builds beside the old index, which serves searches until the new one is whole."""
        state = _State(INDEX_FORMAT, uuid4().hex, revision)
        (self._folder / state.generation).mkdir(parents=True)
        tantivy.Index(_SCHEMA, str(self._folder / state.generation))
        self._write(state, written, removed=[], replacing=False)
        for entry in self._folder.iterdir():
            if entry.is_dir() and entry.name != state.generation:
                shutil.rmtree(entry, ignore_errors=True)

    def update(self, written: Iterable[tuple[int, Document]], removed: list[int], revision: int) -> None:
        """Harmless to repeat, which is how a crash before the state is saved heals."""
        assert self._loaded
        self._write(_State(INDEX_FORMAT, self._loaded[0].generation, revision), written, removed, replacing=True)

    def search(self, query: str, top_k: int, filters: Filters | None) -> list[tuple[int, float]]:
        terms = dict.fromkeys(search_terms(query))
        if not terms or not (loaded := self._loaded):
            return []
        wanted = Query.boolean_query([(Occur.Should, Query.term_query(_SCHEMA, "terms", t, "freq")) for t in terms])
        if filters and (conditions := _conditions(filters)):
            unscored = [(Occur.Must, Query.const_score_query(condition, 0.0)) for condition in conditions]
            wanted = Query.boolean_query([(Occur.Must, wanted), *unscored])
        # Counting the matches would stop tantivy from skipping the blocks that cannot reach the top.
        hits = loaded[1].search(wanted, top_k, count=False).hits
        keys = loaded[1].fast_field_values("key", [address for _, address in hits])
        return [(int(key), score) for key, (score, _) in zip(keys, hits, strict=True) if key is not None]

    def _open(self, state: _State) -> tantivy.Index:
        index = tantivy.Index.open(str(self._folder / state.generation))
        index.config_reader("manual")
        return index

    def _write(
        self, state: _State, written: Iterable[tuple[int, Document]], removed: list[int], replacing: bool
    ) -> None:
        writer = self._open(state).writer(_WRITER_BYTES, num_threads=1)
        try:
            for key in removed:
                writer.delete_documents_by_term("key", key)
            for key, document in written:
                if replacing:
                    writer.delete_documents_by_term("key", key)
                writer.add_document(_entry(key, document))
            writer.commit()
        finally:
            # Also drops whatever was not committed, and frees tantivy's own lock.
            writer.wait_merging_threads()
        draft = self._folder / "state.draft"
        draft.write_text(json.dumps(asdict(state)))
        draft.replace(self._folder / "state.json")
        self.refresh()


def _entry(key: int, document: Document) -> tantivy.Document:
    entry = tantivy.Document()
    entry.add_integer("key", key)
    entry.add_text("terms", " ".join(search_terms(document.title or "") * _TITLE_WEIGHT + search_terms(document.text)))
    if (year := year_of(document)) is not None:
        entry.add_integer("year", year)
    for label in labels_of(document):
        entry.add_text("labels", label)
    return entry


def _conditions(filters: Filters) -> list[Query]:
    conditions = [Query.term_set_query(_SCHEMA, "labels", list(group)) for group in filters.label_groups()]
    if years := filters.years:
        conditions.append(Query.range_query(_SCHEMA, "year", FieldType.Integer, years[0], years[-1]))
    return conditions
