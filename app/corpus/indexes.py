"""Keeps each collection's search index level with SQL, across threads, processes and crashes."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from app.corpus import store
from app.corpus.database import Database
from app.corpus.search_index import SearchIndex
from app.corpus.store import Collection
from app.errors import Unavailable

_WRITE_WAIT_SECONDS = 600
_SEARCH_WAIT_SECONDS = 30


class Indexes:
    """A writer holds the collection's lock from before its SQL commit until after its index commit. So an index that
    is behind while the lock is free was left so by a crash, and whoever notices brings it up to date."""

    def __init__(self, folder: Path, database: Database) -> None:
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self._database = database
        self._open: dict[str, SearchIndex] = {}

    def for_search(self, collection: Collection) -> SearchIndex:
        index = self._index(collection)
        if index.revision != collection.revision:
            index.refresh()
        if index.revision != collection.revision:
            usable = index.revision is not None
            try:
                with self._locked(collection, 0 if usable else _SEARCH_WAIT_SECONDS):
                    self._catch_up(collection)
            except Unavailable:
                # A write is under way, and what it has not yet acknowledged need not be found.
                if not usable:
                    raise
        return index

    @contextmanager
    def writing(self, collection: Collection, repair: bool = True, rebuild: bool = False) -> Iterator[None]:
        """What the block commits to SQL is searchable when it ends."""
        with self._locked(collection, _WRITE_WAIT_SECONDS):
            if repair:
                self._catch_up(collection)  # Gives searches an index to use while the first batch is written.
            yield
            self._catch_up(collection, rebuild)

    def drop_unused(self) -> None:
        # Listed before SQL is read, so that a collection created in between keeps its index.
        present = {entry.stem for entry in self._folder.iterdir()} | set(self._open)
        with self._database.reading() as connection:
            used = {collection.index_name for collection in store.all_collections(connection)}
        for name in present - used:
            self._open.pop(name, None)
            shutil.rmtree(self._folder / name, ignore_errors=True)
            (self._folder / f"{name}.lock").unlink(missing_ok=True)

    def close(self) -> None:
        self._open.clear()

    def _index(self, collection: Collection) -> SearchIndex:
        name = collection.index_name
        return self._open.get(name) or self._open.setdefault(name, SearchIndex(self._folder / name))

    @contextmanager
    def _locked(self, collection: Collection, wait_seconds: float) -> Iterator[None]:
        try:
            with FileLock(self._folder / f"{collection.index_name}.lock").acquire(wait_seconds, poll_interval=0.01):
                yield
        except Timeout:
            detail = f"The collection {collection.name!r} is being indexed. Try again shortly."
            raise Unavailable("collection_busy", detail) from None

    def _catch_up(self, collection: Collection, rebuild: bool = False) -> None:
        index = self._index(collection)
        index.refresh()
        with self._database.reading() as connection:
            current = store.find_collection(connection, collection.name)
            if not current or current.key != collection.key:
                return
            reached = index.revision
            try:
                # An index ahead of SQL means that the database was restored from a backup.
                if rebuild or reached is None or reached > current.revision:
                    index.rebuild(store.written_since(connection, current, 0), current.revision)
                elif reached < current.revision:
                    removed = store.removed_since(connection, current, reached)
                    index.update(store.written_since(connection, current, reached), removed, current.revision)
            except (OSError, ValueError) as error:
                detail = f"Cannot write the search index: {error}. Check free disk space, then run `medspan reindex`."
                raise Unavailable("index_unavailable", detail) from error
