"""One transaction's changes to a collection: decided in memory, then written with a few statements."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, delete, insert, update

from app.corpus import store
from app.corpus.documents import Document
from app.corpus.merging import is_named_by_pmid, is_paper, linking_doi, merge
from app.corpus.storable import FINGERPRINT_BYTES, fingerprint, part_rows
from app.corpus.store import Collection
from app.corpus.tables import collections, documents, removals

Outcome = Literal["added", "updated", "unchanged"]


@dataclass(eq=False, slots=True)
class _Entry:
    key: int | None
    document: Document
    fingerprints: bytes

    def has_absorbed(self, record: bytes) -> bool:
        starts = range(0, len(self.fingerprints), FINGERPRINT_BYTES)
        return any(self.fingerprints.startswith(record, start) for start in starts)


class Batch:
    def __init__(self, connection: Connection, collection: Collection) -> None:
        self.connection = connection
        self.collection = collection
        self._by_id: dict[str, _Entry] = {}
        self._by_doi: dict[str, _Entry] = {}
        self._changed: dict[_Entry, None] = {}
        self._removed_keys: list[int] = []
        self._loaded_keys: set[int] = set()

    def load(self, ids: Iterable[str], records: Sequence[Document] = ()) -> None:
        """Call it with each id and record before the batch touches it."""
        names = {*ids, *(record.id for record in records)}
        dois = {name.lower() for name in names if "/" in name} | set(filter(None, map(linking_doi, records)))
        for column, values in (("id", names), ("doi", dois)):
            for row in store.rows_where(self.connection, self.collection, column, values):
                if row.key not in self._loaded_keys:
                    self._loaded_keys.add(row.key)
                    self._remember(_Entry(row.key, store.to_document(row), row.fingerprints))

    def put(self, new: Document, overwrite: bool = False) -> Outcome:
        """With `overwrite`, a document that has exactly this id is replaced, however rich it was."""
        record = fingerprint(new)
        if not (matches := self._same_paper(new)):
            self._set(_Entry(None, new, record), new)
            return "added"
        entry, *twins = matches
        stored = entry.document
        edited = new.text not in ("", stored.text) and not (is_paper(stored) or is_paper(new))
        if stored.id == new.id and (overwrite or edited):
            if new == stored and not twins:
                return "unchanged"
            result, entry.fingerprints = new, record
        elif entry.has_absorbed(record) and not twins:
            return "unchanged"
        else:
            result, entry.fingerprints = merge(stored, new), entry.fingerprints + record
        for twin in twins:
            result = merge(twin.document, result)
            entry.fingerprints += twin.fingerprints
            self.remove(twin.document.id)
        self._set(entry, result)
        return "unchanged" if result == stored and not twins else "updated"

    def get(self, document_id: str) -> Document | None:
        return entry.document if (entry := self._by_id.get(document_id)) else None

    def match(self, new: Document) -> Document | None:
        """What `put` would merge the record into."""
        return entries[0].document if (entries := self._same_paper(new)) else None

    def remove(self, document_id: str) -> None:
        entry = self._by_id[document_id]
        self._forget(entry)
        self._changed.pop(entry, None)
        if entry.key is not None:
            self._removed_keys.append(entry.key)

    def save(self) -> int:
        """The collection's new size."""
        if not self._changed and not self._removed_keys:
            return self.collection.documents
        stamp = {"collection_key": self.collection.key, "revision": self.collection.revision + 1}
        added = [stamp | _columns(entry) for entry in self._changed if entry.key is None]
        updated = [stamp | _columns(entry) | {"old": entry.key} for entry in self._changed if entry.key is not None]
        for statement, rows in (
            (delete(documents).where(documents.c.key == bindparam("old")), [{"old": k} for k in self._removed_keys]),
            (insert(removals), [stamp | {"document_key": key} for key in self._removed_keys]),
            (update(documents).where(documents.c.key == bindparam("old")), updated),
            (insert(documents), added),
        ):
            if rows:
                self.connection.execute(statement, rows)
        count = self.collection.documents + len(added) - len(self._removed_keys)
        this = collections.c.key == self.collection.key
        self.connection.execute(update(collections).where(this).values(revision=stamp["revision"], documents=count))
        return count

    def _same_paper(self, new: Document) -> list[_Entry]:
        """Two entries when the record is the first to link a PMID with a DOI."""
        by_id = self._by_id.get(new.id)
        by_doi = self._by_doi.get(linking_doi(new) or new.id.lower())
        # PubMed gives some errata and book chapters one DOI, but two PMIDs are two papers.
        if by_doi and (by_doi is by_id or (is_named_by_pmid(by_doi.document) and (by_id or is_named_by_pmid(new)))):
            by_doi = None
        return [entry for entry in (by_id, by_doi) if entry]

    def _set(self, entry: _Entry, document: Document) -> None:
        self._forget(entry)
        entry.document = document
        self._remember(entry)
        self._changed[entry] = None

    def _remember(self, entry: _Entry) -> None:
        self._by_id[entry.document.id] = entry
        if doi := linking_doi(entry.document):
            self._by_doi.setdefault(doi, entry)

    def _forget(self, entry: _Entry) -> None:
        self._by_id.pop(entry.document.id, None)
        if (doi := linking_doi(entry.document)) and self._by_doi.get(doi) is entry:
            del self._by_doi[doi]


def _columns(entry: _Entry) -> dict[str, Any]:
    document = entry.document
    return {
        "id": document.id,
        "doi": linking_doi(document),
        "fingerprints": entry.fingerprints,
        "title": document.title,
        "metadata": dict(document.metadata),
        "parts": part_rows(document),
        "text": document.text,
    }
