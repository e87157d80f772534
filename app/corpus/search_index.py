"""The embedded engine: each collection's BM25 index is a folder that tantivy keeps."""

import json
import shutil
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from uuid import uuid4

import tantivy
from tantivy import FieldType, Occur, Query

from app.corpus import engine
from app.corpus.disk import disk_full, file_lock, is_full
from app.corpus.documents import Document
from app.corpus.engine import Written, indexed_terms
from app.corpus.filters import Filters, labels_of, year_of
from app.errors import Unavailable

_WRITER_BYTES = 96_000_000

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


class Tantivy:
    is_shared = False

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def index(self, name: str) -> "SearchIndex":
        return SearchIndex(self._folder / name)

    def lock(self, name: str, wait_seconds: float) -> AbstractContextManager[None]:
        return file_lock(self._folder / f"{name}.lock", wait_seconds)

    def local_names(self) -> set[str]:
        return {entry.stem for entry in self._folder.glob("*")}

    def drop(self, name: str) -> None:
        shutil.rmtree(self._folder / name, ignore_errors=True)
        (self._folder / f"{name}.lock").unlink(missing_ok=True)

    def check(self) -> None:
        pass

    def close(self) -> None:
        pass


class SearchIndex:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._refreshing = threading.Lock()
        self._loaded: tuple[_State, tantivy.Searcher] | None = None

    @property
    def revision(self) -> int | None:
        return self._loaded[0].revision if self._loaded else None

    def refresh(self) -> None:
        with self._refreshing:
            self._loaded = self._load()

    def _load(self) -> tuple[_State, tantivy.Searcher] | None:
        try:
            state = _State(**json.loads((self._folder / "state.json").read_bytes()))
            if state.format != engine.INDEX_FORMAT:
                return None
            return self._loaded if self._loaded and self._loaded[0] == state else (state, self._open(state).searcher())
        except (OSError, ValueError, TypeError):
            return None

    def rebuild(self, written: Written, revision: int) -> None:
        state = _State(engine.INDEX_FORMAT, uuid4().hex, revision)
        try:
            with self._explained():
                (self._folder / state.generation).mkdir(parents=True)
                tantivy.Index(_SCHEMA, str(self._folder / state.generation))
                self._write(state, written, removed=[], replacing=False)
        finally:  # The old generation, or a new one that failed.
            self.refresh()
            for entry in self._folder.glob("*/"):
                if not self._loaded or entry.name != self._loaded[0].generation:
                    shutil.rmtree(entry, ignore_errors=True)

    def update(self, written: Written, removed: list[int], revision: int) -> None:
        assert self._loaded
        state = _State(engine.INDEX_FORMAT, self._loaded[0].generation, revision)
        with self._explained():
            self._write(state, written, removed, replacing=True)
        self.refresh()

    def search(self, terms: list[str], top_k: int, filters: Filters | None) -> list[tuple[int, float]] | None:
        if not (loaded := self._loaded):
            return None
        any_term = [(Occur.Should, Query.term_query(_SCHEMA, "terms", term, "freq")) for term in terms]
        wanted = Query.boolean_query(any_term) if terms else Query.all_query()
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

    def _write(self, state: _State, written: Written, removed: list[int], replacing: bool) -> None:
        writer = self._open(state).writer(_WRITER_BYTES, num_threads=1)
        try:
            # A commit that was cut short leaves files under the very names that its replay will want.
            writer.garbage_collect_files()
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

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            if is_full(self._folder.parent, error):
                raise disk_full(self._folder.parent) from error
            detail = f"Cannot write the search index: {error}. Check the data folder, then run `medspan reindex`."
            raise Unavailable("index_unavailable", detail) from error


def _entry(key: int, document: Document) -> tantivy.Document:
    entry = tantivy.Document()
    entry.add_integer("key", key)
    entry.add_text("terms", indexed_terms(document))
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
