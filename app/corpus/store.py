"""Reading collections and documents from SQL."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, Row, bindparam, insert, select

from app.corpus.documents import Document, Part, bare_doi
from app.corpus.tables import collections, documents, removals
from app.errors import InvalidInput, NotFound

DEFAULT_COLLECTION = "default"
_NAME = re.compile(r"[^\W_][\w.-]{0,63}")
# Well under every engine's limit on the parameters of one statement.
_VALUES_PER_STATEMENT = 5000
# A deleted collection's row waits under such a name, which no user can give, until its documents are gone.
HIDDEN_PREFIX = "."
IS_HIDDEN = collections.c.name.startswith(HIDDEN_PREFIX)
# Made once, since making a statement takes longer than running it.
_ALL_COLLECTIONS = select(collections).where(~IS_HIDDEN).order_by(collections.c.name)
_COLLECTION_BY_NAME = select(collections).where(collections.c.name == bindparam("name"))
_OWN_DOCUMENTS = select(documents).where(documents.c.collection_key == bindparam("collection"))
_DOCUMENTS_BY = {
    "id": _OWN_DOCUMENTS.where(documents.c.id.in_(bindparam("values"))),
    "doi": _OWN_DOCUMENTS.where(documents.c.doi.in_(bindparam("values"))),
    # Keys are unique across collections, and naming one would steer SQLite off the primary key.
    "key": select(documents).where(documents.c.key.in_(bindparam("values"))),
}


@dataclass(frozen=True, slots=True)
class Collection:
    key: int
    name: str
    index_name: str
    revision: int
    documents: int


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InvalidInput(
            "invalid_collection_name",
            f"{name[:80]!r} cannot name a collection. Use up to 64 letters, digits, dots, hyphens and underscores, "
            "starting with a letter or digit.",
        )


def all_collections(connection: Connection) -> list[Collection]:
    return [Collection(*row) for row in connection.execute(_ALL_COLLECTIONS)]


def find_collection(connection: Connection, name: str, to_change: bool = False) -> Collection | None:
    check_name(name)
    query = _COLLECTION_BY_NAME.with_for_update() if to_change else _COLLECTION_BY_NAME
    row = connection.execute(query, {"name": name}).first()
    return Collection(*row) if row else None


def get_collection(connection: Connection, name: str, to_change: bool = False) -> Collection:
    if collection := find_collection(connection, name, to_change):
        return collection
    raise _missing_collection(f"There is no collection {name!r}.", all_collections(connection))


def default_collection(connection: Connection) -> Collection:
    if collection := find_collection(connection, DEFAULT_COLLECTION):
        return collection
    if len(existing := all_collections(connection)) == 1:
        return existing[0]
    raise _missing_collection(f"No collection was named, and none is called {DEFAULT_COLLECTION!r}.", existing)


def _missing_collection(cause: str, existing: list[Collection]) -> NotFound:
    names = ", ".join(collection.name for collection in existing)
    remedy = f"Name one of: {names}." if names else "None exists yet: add documents with `medspan ingest FILE`."
    return NotFound("collection_not_found", f"{cause} {remedy}")


def ensure_collection(connection: Connection, name: str) -> Collection:
    if not find_collection(connection, name):
        connection.execute(insert(collections).values(name=name, index_name=uuid4().hex, revision=0, documents=0))
    return get_collection(connection, name)


def chunks(values: Iterable[Any]) -> Iterator[list[Any]]:
    remaining = iter(values)
    while chunk := list(islice(remaining, _VALUES_PER_STATEMENT)):
        yield chunk


def rows_where(connection: Connection, collection: Collection, column: str, values: Iterable[Any]) -> list[Row[Any]]:
    """Oldest first."""
    asked = ({"collection": collection.key, "values": chunk} for chunk in chunks(values))
    rows = (row for each in asked for row in connection.execute(_DOCUMENTS_BY[column], each).all())
    # An index that is older than a recovered database may hold keys that have gone to another collection.
    return sorted((row for row in rows if row.collection_key == collection.key), key=lambda row: row.key)


def get_row(connection: Connection, collection: Collection, id_or_doi: str) -> Row[Any]:
    rows = rows_where(connection, collection, "id", [id_or_doi])
    if rows := rows or rows_where(connection, collection, "doi", [bare_doi(id_or_doi)]):
        return rows[0]
    raise NotFound("document_not_found", f"The collection {collection.name!r} has no document {id_or_doi[:200]!r}.")


def page(
    connection: Connection, collection: Collection, limit: int, offset: int = 0, after: str = ""
) -> list[Document]:
    query = _OWN_DOCUMENTS.where(documents.c.id > after).order_by(documents.c.id).limit(limit).offset(offset)
    return list(map(to_document, connection.execute(query, {"collection": collection.key}).all()))


def written_since(connection: Connection, collection: Collection, revision: int) -> Iterator[tuple[int, Document]]:
    query = _OWN_DOCUMENTS.where(documents.c.revision > revision).execution_options(yield_per=200)
    for row in connection.execute(query, {"collection": collection.key}):
        yield row.key, to_document(row)


def removed_since(connection: Connection, collection: Collection, revision: int) -> list[int]:
    since = (removals.c.collection_key == collection.key) & (removals.c.revision > revision)
    return list(connection.scalars(select(removals.c.document_key).where(since)))


def to_document(row: Row[Any]) -> Document:
    return Document(row.id, row.text, row.title, row.metadata, tuple(Part(*part) for part in row.parts))
