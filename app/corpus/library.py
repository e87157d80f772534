"""Named collections of documents. SQL is the truth, and each search index is derived from it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import delete, update

from app.corpus import store
from app.corpus.batch import Batch
from app.corpus.database import Database
from app.corpus.documents import Document
from app.corpus.filters import Filters
from app.corpus.indexes import Indexes
from app.corpus.storable import fingerprint
from app.corpus.store import Collection
from app.corpus.tables import collections
from app.settings import Settings

DEFAULT_COLLECTION = "default"
_EXPORT_PAGE = 200


@dataclass(frozen=True, slots=True)
class Hit:
    document: Document
    score: float


@dataclass(frozen=True, slots=True)
class Counts:
    added: int = 0
    updated: int = 0
    unchanged: int = 0


class Library:
    """Safe to share between threads, and to open from several processes on one data folder."""

    def __init__(self, settings: Settings) -> None:
        self.database = Database(settings)
        self._indexes = Indexes(settings.data_dir / "indexes", self.database)

    def close(self) -> None:
        self._indexes.close()
        self.database.close()

    def collections(self) -> list[Collection]:
        with self.database.reading() as connection:
            return store.all_collections(connection)

    def collection(self, name: str) -> Collection:
        with self.database.reading() as connection:
            return store.get_collection(connection, name)

    def resolve(self, name: str | None) -> str:
        """The collection named; with no name, `default` or the only one there is."""
        if name is not None:
            return self.collection(name).name
        existing = self.collections()
        if any(collection.name == DEFAULT_COLLECTION for collection in existing):
            return DEFAULT_COLLECTION
        if len(existing) == 1:
            return existing[0].name
        raise store.missing_collection(f"No collection was named, and none is called {DEFAULT_COLLECTION!r}.", existing)

    def search(self, collection: str, query: str, top_k: int = 10, filters: Filters | None = None) -> list[Hit]:
        found = self.collection(collection)
        scores = dict(self._indexes.for_search(found).search(query, top_k, filters))
        with self.database.reading() as connection:
            documents = {row.key: store.to_document(row) for row in store.rows_where(connection, found, "key", scores)}
        return [Hit(documents[key], score) for key, score in scores.items() if key in documents]

    def get(self, collection: str, id_or_doi: str) -> Document:
        with self.database.reading() as connection:
            return store.to_document(store.get_row(connection, store.get_collection(connection, collection), id_or_doi))

    def page(self, collection: str, limit: int, offset: int = 0, after: str = "") -> list[Document]:
        """In order of id."""
        with self.database.reading() as connection:
            return store.page(connection, store.get_collection(connection, collection), limit, offset, after)

    def documents(self, collection: str) -> Iterator[Document]:
        """Every document, holding no transaction open while the caller works."""
        after = ""
        while page := self.page(collection, _EXPORT_PAGE, after=after):
            yield from page
            after = page[-1].id

    def upsert(self, collection: str, documents: Iterable[Document]) -> Counts:
        """All or nothing, creating the collection if need be. Durable and searchable on return."""
        documents = list(documents)
        for document in documents:
            fingerprint(document)  # Refuses a bad document before the collection is created.
        with self.writing(collection, create=True) as batch:
            batch.load((), documents)
            outcomes = Counter(batch.put(document, overwrite=True) for document in documents)
        return Counts(outcomes["added"], outcomes["updated"], outcomes["unchanged"])

    def delete(self, collection: str, id_or_doi: str) -> None:
        with self.writing(collection) as batch:
            document_id = store.get_row(batch.connection, batch.collection, id_or_doi).id
            batch.load([document_id])
            batch.remove(document_id)

    def delete_collection(self, name: str) -> None:
        with self._indexes.writing(self.collection(name), repair=False), self.database.writing() as connection:
            connection.execute(delete(collections).where(collections.c.name == name))
        self._indexes.drop_unused()

    def reindex(self, name: str) -> None:
        with self._indexes.writing(self.collection(name), repair=False, rebuild=True), self.database.writing() as sql:
            # A new revision makes other processes look at the index again.
            sql.execute(update(collections).filter_by(name=name).values(revision=collections.c.revision + 1))

    @contextmanager
    def writing(self, name: str, create: bool = False) -> Iterator[Batch]:
        """Whatever else the block does on the batch's connection commits with it."""
        if create:
            with self.database.writing() as connection:
                store.ensure_collection(connection, name)
        with self._indexes.writing(self.collection(name)), self.database.writing() as connection:
            batch = Batch(connection, store.get_collection(connection, name))
            yield batch
            batch.save()
