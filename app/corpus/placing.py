"""Decides which document a record is when its id alone would lose a text or keep a stale one.

Unrelated tables all number their rows from 1, the passages of a paper share its PMID, and an edit changes a digest.
"""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import bindparam, delete, insert, select

from app.corpus import store
from app.corpus.arrivals import Arrival
from app.corpus.batch import Batch, Outcome
from app.corpus.documents import Document
from app.corpus.formats.records import DIGEST_PREFIX, digest_id
from app.corpus.merging import is_numbered, is_paper, is_same_work, texts_overlap
from app.corpus.tables import origins


class Placer:
    """Loads into the batch all that these arrivals touch. `save` must follow the last `put`."""

    def __init__(self, batch: Batch, arrivals: Sequence[Arrival]) -> None:
        self.renamed = 0
        self._batch = batch
        self._here = origins.c.collection_key == batch.collection.key
        self._unsaved: dict[str, str] = {}
        self._earlier: dict[str | None, str] = {}
        for chunk in store.chunks(each.origin for each in arrivals if each.origin):
            rows = batch.connection.execute(select(origins).where(self._here, origins.c.origin.in_(chunk)))
            self._earlier.update((row.origin, row.document_id) for row in rows)
        records = [(each, each.record) for each in arrivals if isinstance(each.record, Document)]
        spares = [_renamed(record).id for each, record in records if _may_be_renamed(record, each)]
        batch.load([*self._earlier.values(), *spares], [record for _, record in records])

    def put(self, record: Document, arrival: Arrival) -> Outcome:
        earlier = self._earlier.get(arrival.origin)
        placed = self._placed(record, arrival, earlier)
        outcome = self._batch.put(placed)
        if arrival.origin and earlier != placed.id:
            self._unsaved[arrival.origin] = placed.id
            if earlier and self._remove_stale(earlier, record):
                return "updated"
        self.renamed += placed is not record and outcome == "added"
        return outcome

    def save(self) -> None:
        key = self._batch.collection.key
        if rows := [{"collection_key": key, "origin": at, "document_id": name} for at, name in self._unsaved.items()]:
            forget = delete(origins).where(self._here, origins.c.origin == bindparam("at"))
            self._batch.connection.execute(forget, [{"at": origin} for origin in self._unsaved])
            self._batch.connection.execute(insert(origins), rows)
        self._unsaved.clear()

    def _placed(self, record: Document, arrival: Arrival, earlier: str | None) -> Document:
        stored = self._batch.match(record)
        if stored and is_numbered(stored) and is_paper(record) and not is_same_work(stored, record):
            self._move_aside(stored)
        elif _may_be_renamed(record, arrival):
            spare = _renamed(record)
            if self._batch.get(spare.id) or (stored and _are_rivals(stored, record, arrival, earlier)):
                return spare
        return record

    def _move_aside(self, row: Document) -> None:
        """A paper has the first claim to its PMID."""
        moved = _renamed(row)
        self._batch.remove(row.id)
        self._batch.load([moved.id])
        self._batch.put(moved)
        self.renamed += 1

    def _remove_stale(self, document_id: str, record: Document) -> bool:
        """The earlier version goes, unless a copy elsewhere still holds it or another text has taken over the path."""
        stale = self._batch.get(document_id) if document_id.startswith(DIGEST_PREFIX) else None
        if not stale or not (is_numbered(record) or texts_overlap(stale.text, record.text)):
            return False
        self.save()
        if self._batch.connection.scalar(select(origins.c.origin).where(self._here).filter_by(document_id=document_id)):
            return False
        self._batch.remove(document_id)
        return True


def _may_be_renamed(record: Document, arrival: Arrival) -> bool:
    return is_numbered(record) or (arrival.repeats_an_id and is_paper(record))


def _are_rivals(stored: Document, record: Document, arrival: Arrival, earlier: str | None) -> bool:
    if record.text and record.text == stored.text:
        return False
    if is_paper(record):
        return bool(record.text and stored.text) and not texts_overlap(stored.text, record.text)
    if earlier and not is_paper(stored):
        return earlier != record.id
    return arrival.repeats_an_id or not is_same_work(stored, record)


def _renamed(document: Document) -> Document:
    metadata = document.metadata if is_paper(document) else {**document.metadata, "id": document.id}
    return replace(document, id=digest_id(document.title, document.text, metadata), metadata=metadata)
