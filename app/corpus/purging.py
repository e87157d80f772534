"""Deleting a collection hides it at once. Its rows go in small steps, so that other writers never wait long."""

from collections.abc import Callable, Sequence

from sqlalchemy import Connection, delete, insert, select, update

from app.corpus.database import Database
from app.corpus.store import HIDDEN_PREFIX, IS_HIDDEN, Collection
from app.corpus.tables import collections, deleted_citations, documents, jobs, origins, removals

_ROWS_PER_STEP = 2000
_OWNED = (documents.c.key, origins.c.origin, removals.c.document_key, deleted_citations.c.id)


def hide(connection: Connection, collection: Collection) -> Sequence[str]:
    """Deletes its jobs, whose results quote it and whose workers could write to its successor. Gives their ids."""
    this = update(collections).filter_by(name=collection.name, index_name=collection.index_name)
    if not connection.execute(this.values(name=HIDDEN_PREFIX + collection.index_name)).rowcount:
        return []  # Another request was first, and jobs of this name are now a new collection's.
    job_ids = connection.scalars(select(jobs.c.id).filter_by(collection=collection.name)).all()
    connection.execute(delete(jobs).filter_by(collection=collection.name))
    return job_ids


def abandon_index(connection: Connection, name: str) -> None:
    """Has the index dropped as a deleted collection's would be."""
    connection.execute(insert(collections).values(name=HIDDEN_PREFIX + name, index_name=name, revision=0, documents=0))


def purge_step(database: Database, drop_index: Callable[[str], None]) -> bool:
    """Whether there was anything to do."""
    hidden = select(collections).where(IS_HIDDEN).limit(1)
    with database.reading() as connection:
        if not (row := connection.execute(hidden).first()):
            return False
    drop_index(row.index_name)
    with database.writing() as connection:
        if not connection.scalar(hidden.filter_by(index_name=row.index_name).with_for_update(skip_locked=True)):
            return False
        for column in _OWNED:
            owned = column.table.c.collection_key == row.key
            some = column.in_(select(column).where(owned).limit(_ROWS_PER_STEP).correlate(None))
            # A document's key is unique, and naming the collection would steer SQLite off it.
            step = delete(column.table).where(some if column.table is documents else some & owned)
            if connection.execute(step).rowcount >= _ROWS_PER_STEP:
                return True
        connection.execute(delete(collections).filter_by(key=row.key))
    return True
