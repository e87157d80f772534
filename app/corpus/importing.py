"""Feeds a stream of records into a collection, one batch at a time, so that memory stays flat."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from sqlalchemy import Connection

from app.corpus import store
from app.corpus.batch import Batch
from app.corpus.documents import Document
from app.corpus.feeds import Feed
from app.corpus.formats import Deletion, Record, Skipped
from app.corpus.library import Library
from app.corpus.merging import is_paper
from app.corpus.withdrawn import Withdrawn
from app.errors import InvalidInput, MedspanError

BATCH_RECORDS = 5000
_BATCH_CHARACTERS = 16_000_000
# Slow sources, such as PDFs or PubMed, still show progress and lose little to a kill.
_BATCH_SECONDS = 2.0


@dataclass(slots=True)
class Tally:
    """Each of the `records` read is counted once among the rest."""

    records: int = 0
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    deleted: int = 0
    skipped_count: int = 0


# Called inside each batch's transaction, with that batch's skips. Raising undoes the batch and ends the import.
Checkpoint = Callable[[Connection, Tally, list[Skipped]], None]


@dataclass(slots=True)
class Importer:
    """Given the `tally` of an interrupted run, it passes over the records which that run stored."""

    library: Library
    collection: str
    checkpoint: Checkpoint
    tally: Tally = field(default_factory=Tally)

    def run(self, feed: Feed) -> Tally:
        store.check_name(self.collection)
        placed = _with_places(feed)
        for _ in zip(range(self.tally.records), placed, strict=False):
            pass
        for pending in _batches(placed):
            self._commit(pending)
        return self.tally

    def _commit(self, pending: list[tuple[str, Record]]) -> None:
        skips = [record for _, record in pending if isinstance(record, Skipped)]
        if len(skips) == len(pending):
            # An import that brings nothing leaves no empty collection behind.
            with self.library.database.writing() as connection:
                self._close_batch(connection, len(pending), skips)
            return
        # Only the first write creates: a collection deleted during its import stays deleted.
        with self.library.writing(self.collection, create=self.tally.records == self.tally.skipped_count) as batch:
            self._close_batch(batch.connection, len(pending), self._apply(batch, pending))

    def _apply(self, batch: Batch, pending: list[tuple[str, Record]]) -> list[Skipped]:
        ids = {record.id for _, record in pending if not isinstance(record, Skipped)}
        batch.load(ids, [record for _, record in pending if isinstance(record, Document)])
        withdrawn = Withdrawn(batch, ids)
        skips = []
        for place, record in pending:
            if isinstance(record, Skipped):
                skips.append(record)
            elif isinstance(record, Deletion):
                self._count("deleted" if withdrawn.add(record.id) else "unchanged")
            elif record in withdrawn:
                skips.append(Skipped(place, f"PubMed has deleted the citation {record.id} (DeleteCitation)"))
            else:
                try:
                    self._count(batch.put(record))
                except InvalidInput as error:
                    skips.append(Skipped(place, error.detail))
        return skips

    def _count(self, outcome: str) -> None:
        setattr(self.tally, outcome, getattr(self.tally, outcome) + 1)

    def _close_batch(self, connection: Connection, records: int, skips: list[Skipped]) -> None:
        self.tally.records += records
        self.tally.skipped_count += len(skips)
        self.checkpoint(connection, self.tally, skips)


def _with_places(feed: Feed) -> Iterator[tuple[str, Record]]:
    """Also turns away a second text under one id, as when two tables both number their rows from 1."""
    first_texts: dict[int, int] = {}
    for record in feed.records:
        place = feed.place()
        if isinstance(record, Document) and _reuses_an_id(record, first_texts):
            cause = f"an earlier record of this import has the id {record.id[:80]!r}; give each text its own id"
            record = Skipped(place, cause)
        yield place, record


def _reuses_an_id(document: Document, first_texts: dict[int, int]) -> bool:
    if not document.text or is_paper(document):
        return False
    return first_texts.setdefault(hash(document.id), hash(document.text)) != hash(document.text)


def _batches(placed: Iterator[tuple[str, Record]]) -> Iterator[list[tuple[str, Record]]]:
    pending: list[tuple[str, Record]] = []
    characters, started = 0, time.monotonic()
    try:
        for place, record in placed:
            pending.append((place, record))
            characters += len(record.text) if isinstance(record, Document) else 0
            is_full = len(pending) >= BATCH_RECORDS or characters >= _BATCH_CHARACTERS
            if is_full or time.monotonic() - started >= _BATCH_SECONDS:
                yield pending
                pending, characters, started = [], 0, time.monotonic()
    except MedspanError:
        # What PubMed sent before it failed is worth keeping.
        if pending:
            yield pending
        raise
    if pending:
        yield pending
