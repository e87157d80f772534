"""Notes where each record of an import came from, and whether an earlier one had its id."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b

from app.corpus.documents import Document
from app.corpus.feeds import Feed
from app.corpus.formats import Record, Skipped
from app.corpus.merging import is_numbered, is_paper


@dataclass(frozen=True, slots=True)
class Arrival:
    place: str
    record: Record
    # Names the whole file or numbered row, so that it is known again once edited.
    origin: str | None = None
    repeats_an_id: bool = False


def arrivals(feed: Feed) -> Iterator[Arrival]:
    # Hashes take far less memory than ids and texts.
    first_texts: dict[int, int] = {}
    ids_in_file: set[int] = set()
    place = path = ""
    for record in feed.records:
        if (place, path) != (file := (feed.place(), feed.path())):
            (place, path), ids_in_file = file, set()
        # The records of PubMed and PMC, which alone come by the million, each have an id to themselves.
        if not isinstance(record, Document) or ("journal_title" in record.metadata and is_paper(record)):
            yield Arrival(place, record)
            continue
        id_hash, text_hash = hash(record.id), hash(record.text)
        repeats = id_hash in ids_in_file
        ids_in_file.add(id_hash)
        origin = _origin(record, path) if path and not repeats else None
        if record.text and not is_paper(record) and first_texts.setdefault(id_hash, text_hash) != text_hash:
            repeats = True
            if not is_numbered(record):
                cause = f"an earlier record of this import has the id {record.id[:80]!r}; give each text its own id"
                record = Skipped(place, cause)
        yield Arrival(place, record, origin, repeats)


def _origin(document: Document, path: str) -> str | None:
    if is_numbered(document):
        path += f"\0{document.id}"
    elif not path.removesuffix(".gz").endswith(f"{document.metadata.get('file')}"):
        return None
    return blake2b(os.fsencode(path), digest_size=12).hexdigest()
