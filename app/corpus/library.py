"""Named collections of documents. SQL is the truth, and each search index is derived from it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from zlib import crc32

from sqlalchemy import Connection, update

from app.corpus import purging, store
from app.corpus.batch import Batch
from app.corpus.database import Database, open_database
from app.corpus.documents import Document
from app.corpus.engine import SearchEngine
from app.corpus.filters import Filters
from app.corpus.indexes import Indexes, busy
from app.corpus.jobs.uploads import abandon_upload
from app.corpus.opensearch.index import OpenSearch
from app.corpus.search_index import Tantivy
from app.corpus.storable import fingerprint
from app.corpus.store import Collection
from app.corpus.tables import collections
from app.errors import Outage
from app.settings import Settings

_EXPORT_PAGE = 200
_SMALL_COLLECTION = 1000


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
    """Safe to share between threads, and to open from several processes on one store."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.database = open_database(settings)
        self.indexes = Indexes(_open_engine(settings, self.database), self.database)

    def check(self) -> None:
        """Raises an Outage unless the store and the search engine both answer."""
        self.collections()
        self.indexes.engine.check()

    def close(self) -> None:
        self.indexes.close()
        self.database.close()

    def collections(self) -> list[Collection]:
        with self.database.reading() as connection:
            return store.all_collections(connection)

    def collection(self, name: str | None) -> Collection:
        """With no name, `default` or the only one there is."""
        with self.database.reading() as connection:
            return store.default_collection(connection) if name is None else store.get_collection(connection, name)

    def resolve(self, name: str | None) -> str:
        return self.collection(name).name

    def search(
        self, collection: str | None, query: str | None, top_k: int = 10, filters: Filters | None = None
    ) -> list[Hit]:
        """With no query, any documents that pass the filters."""
        found = self.collection(collection)
        scores = self.indexes.search(found, query, top_k, filters)
        with self.database.reading() as connection:
            rows = store.rows_where(connection, found, "key", scores)
        documents = {row.key: store.to_document(row) for row in rows}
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
        """With its jobs. A large one's rows are left for `tidy`."""
        collection = self.collection(name)
        with self.indexes.locked(collection), self.database.writing() as connection:
            job_ids = purging.hide(connection, collection)
        for job_id in job_ids:
            abandon_upload(self._settings, job_id)
        with suppress(Outage):
            self.tidy()

    def tidy(self) -> bool:
        """Takes one step in clearing deleted collections away. False once nothing is left."""
        self.indexes.drop_unused()
        return purging.purge_step(self.database, self.indexes.drop)

    def catch_up(self, name: str) -> None:
        """Indexes now whatever the next search would have to."""
        with self.indexes.writing(self.collection(name)):
            pass

    def reindex(self, name: str) -> None:
        with self.indexes.writing(self.collection(name), rebuild=True), self.database.writing() as sql:
            # A new revision makes other processes look at the index again.
            sql.execute(update(collections).filter_by(name=name).values(revision=collections.c.revision + 1))

    @contextmanager
    def writing(self, name: str, create: bool = False) -> Iterator[Batch]:
        """Whatever else the block does on the batch's connection commits with it."""
        collection = self.ensure(name) if create else self.collection(name)
        with self.indexes.writing(collection), self.database.writing() as connection:
            batch = Batch(connection, store.get_collection(connection, name, to_change=True))
            if batch.collection.index_name != collection.index_name:  # Deleted and made again while we waited.
                raise busy(collection)
            yield batch
            if batch.save().bit_length() > max(batch.collection.documents, _SMALL_COLLECTION).bit_length():
                self.database.note_growth(connection)

    def ensure(self, name: str, allow: Callable[[Connection], None] = lambda _: None) -> Collection:
        """Creates the collection if need be, unless `allow` raises in that transaction."""
        with self.database.reading() as connection:
            if existing := store.find_collection(connection, name):
                return existing
        self.indexes.engine.check()
        with self.database.writing(alone=True) as connection:
            collection = store.ensure_collection(connection, name)
            allow(connection)
            return collection


def _open_engine(settings: Settings, database: Database) -> SearchEngine:
    if settings.search_url:
        return OpenSearch(settings, database)
    # Apart, so that one data folder may serve several databases.
    folder = f"indexes-{crc32(database.place.encode()):08x}" if database.is_shared else "indexes"
    return Tantivy(settings.data_dir / folder)
