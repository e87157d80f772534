"""Feeds a stream of records into a collection, one batch at a time, so that memory stays flat."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from sqlalchemy import Connection

from app.corpus import store
from app.corpus.arrivals import Arrival, arrivals
from app.corpus.batch import Batch
from app.corpus.documents import Document
from app.corpus.feeds import Feed
from app.corpus.formats import Deletion, Skipped
from app.corpus.library import Library
from app.corpus.placing import Placer
from app.corpus.withdrawn import Withdrawn
from app.errors import InvalidInput, MedspanError

BATCH_RECORDS = 5000
_BATCH_CHARACTERS = 16_000_000
# Slow sources, such as PDFs or PubMed, still show progress and lose little to a kill.
_BATCH_SECONDS = 2.0


@dataclass(slots=True)
class Tally:
    """Each of the `records` read is counted once among the next five. `renamed` documents found their id taken."""

    records: int = 0
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    deleted: int = 0
    skipped_count: int = 0
    renamed: int = 0


# Called inside each of the import's transactions, with its skips. Raising undoes it and ends the import.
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
        for pending in _batches(islice(arrivals(feed), self.tally.records, None)):
            self._commit(pending)
        return self.tally

    def _commit(self, pending: list[Arrival]) -> None:
        skips = [each.record for each in pending if isinstance(each.record, Skipped)]
        if len(skips) == len(pending):
            # An import that brings nothing leaves no empty collection behind.
            with self.library.database.writing() as connection:
                self._close_batch(connection, len(pending), skips)
            return
        # Only the first write creates: a collection deleted during its import stays deleted.
        if self.tally.records == self.tally.skipped_count:
            self.library.ensure(self.collection, lambda connection: self.checkpoint(connection, self.tally, []))
        with self.library.writing(self.collection) as batch:
            self._close_batch(batch.connection, len(pending), self._apply(batch, pending))

    def _apply(self, batch: Batch, pending: list[Arrival]) -> list[Skipped]:
        placer = Placer(batch, pending)
        batch.load(each.record.id for each in pending if isinstance(each.record, Deletion))
        withdrawn = Withdrawn(batch, {each.record.id for each in pending if not isinstance(each.record, Skipped)})
        skips = []
        for arrival in pending:
            place, record = arrival.place, arrival.record
            if isinstance(record, Skipped):
                skips.append(record)
            elif isinstance(record, Deletion):
                self._count("deleted" if withdrawn.add(record.id) else "unchanged")
            elif record in withdrawn:
                skips.append(Skipped(place, f"PubMed has deleted the citation {record.id} (DeleteCitation)"))
            else:
                try:
                    self._count(placer.put(record, arrival))
                except InvalidInput as error:
                    skips.append(Skipped(place, error.detail))
        placer.save()
        self.tally.renamed += placer.renamed
        return skips

    def _count(self, outcome: str) -> None:
        setattr(self.tally, outcome, getattr(self.tally, outcome) + 1)

    def _close_batch(self, connection: Connection, records: int, skips: list[Skipped]) -> None:
        self.tally.records += records
        self.tally.skipped_count += len(skips)
        self.checkpoint(connection, self.tally, skips)


def _batches(arriving: Iterator[Arrival]) -> Iterator[list[Arrival]]:
    pending: list[Arrival] = []
    characters, started = 0, time.monotonic()
    try:
        for arrival in arriving:
            pending.append(arrival)
            characters += len(arrival.record.text) if isinstance(arrival.record, Document) else 0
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
