"""Keeps each collection's search index level with SQL, across threads, processes, hosts and crashes."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from app.corpus import store
from app.corpus.database import Database
from app.corpus.engine import Index, SearchEngine, query_terms
from app.corpus.filters import Filters
from app.corpus.store import Collection
from app.errors import Outage, Unavailable

_WRITE_WAIT_SECONDS = 600
_SEARCH_WAIT_SECONDS = 30
_BUSY = "collection_busy"


class Indexes:
    """A writer holds the collection's lock from before its SQL commit until after its index commit. So an index that
    is behind while the lock is free was left so by a crash, and whoever notices brings it up to date."""

    def __init__(self, engine: SearchEngine, database: Database) -> None:
        self.engine = engine
        self._database = database
        self._open: dict[str, Index] = {}
        # With PostgreSQL alone each host has its own index, which the other hosts' writes leave behind.
        self._gets_every_write = engine.is_shared or not database.is_shared

    def search(
        self, collection: Collection, query: str | None, top_k: int, filters: Filters | None
    ) -> dict[int, float]:
        terms = query_terms(query or "")
        if query is not None and not terms:
            return {}
        hits = self._for_search(collection).search(terms, top_k, filters)
        if hits is None:
            hits = self._for_search(collection).search(terms, top_k, filters)
        return dict(hits or ())

    @contextmanager
    def writing(self, collection: Collection, rebuild: bool = False) -> Iterator[None]:
        """What the block commits to SQL is searchable when it ends."""
        with self.locked(collection):
            if not rebuild:
                # Gives searches an index to use meanwhile, and finds an engine down before anything is stored.
                self._catch_up(collection)
            yield
            self._catch_up(collection, rebuild)

    @contextmanager
    def locked(self, collection: Collection, wait_seconds: float = _WRITE_WAIT_SECONDS) -> Iterator[None]:
        with ExitStack() as held:
            try:
                held.enter_context(self.engine.lock(collection.index_name, wait_seconds))
            except TimeoutError:
                raise busy(collection) from None
            yield

    def drop(self, name: str) -> None:
        self._open.pop(name, None)
        self.engine.drop(name)

    def drop_unused(self) -> None:
        """Lets go of the collections that other processes have deleted."""
        # Listed before SQL is read, so that a collection created in between keeps its index.
        present = set(self._open) | (set() if self._gets_every_write else self.engine.local_names())
        with self._database.reading() as connection:
            used = {collection.index_name for collection in store.all_collections(connection)}
        for name in present - used:
            self._open.pop(name, None)
            if not self._gets_every_write:
                self.engine.drop(name)

    def close(self) -> None:
        self._open.clear()
        self.engine.close()

    def _index(self, collection: Collection) -> Index:
        name = collection.index_name
        return self._open.get(name) or self._open.setdefault(name, self.engine.index(name))

    def _for_search(self, collection: Collection) -> Index:
        index, deadline = self._index(collection), time.monotonic() + _SEARCH_WAIT_SECONDS
        while index.revision != collection.revision:
            index.refresh()
            try:
                if index.revision != collection.revision:
                    with self.locked(collection, 0):
                        self._catch_up(collection)
                break
            except Unavailable as error:
                # A write is under way or has failed, and what it has not acknowledged need not be found.
                if index.revision is not None and (self._gets_every_write or index.revision >= collection.revision):
                    break
                if error.code != _BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
        return index

    def _catch_up(self, collection: Collection, rebuild: bool = False) -> None:
        index = self._index(collection)
        if not rebuild:
            index.refresh()
        with self._database.reading() as connection:
            current = store.find_collection(connection, collection.name)
            if not current or current.index_name != collection.index_name:
                return
            reached = index.revision
            # An index ahead of SQL means that the database was restored from a backup.
            if rebuild or reached is None or reached > current.revision:
                index.rebuild(store.written_since(connection, current, 0), current.revision)
            elif reached < current.revision:
                removed = store.removed_since(connection, current, reached)
                index.update(store.written_since(connection, current, reached), removed, current.revision)


def busy(collection: Collection) -> Outage:
    return Outage(_BUSY, f"The collection {collection.name!r} is being indexed. Try again shortly.")
