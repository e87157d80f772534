"""What an import reads from, with how far the reading has got."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from app.corpus.formats import Record, read_sources
from app.corpus.read_ahead import ReadAhead
from app.settings import Settings

# Less than this is parsed in the time that a second process takes to start.
READ_AHEAD_BYTES = 4 << 20


@dataclass(frozen=True, slots=True)
class Feed:
    records: Iterator[Record]
    share_done: Callable[[], float]
    place: Callable[[], str]
    # Where the file being read lies, if it is one that may be edited there and imported again.
    path: Callable[[], str] = str


def file_feed(paths: list[Path], columns: Mapping[str, str] | None = None) -> Feed:
    here = read_sources(paths, columns)
    reading = ReadAhead(paths, columns) if here.bytes_total >= READ_AHEAD_BYTES else here
    return Feed(
        reading, lambda: reading.bytes_done / max(here.bytes_total, 1), lambda: reading.place, lambda: reading.path
    )


def pubmed_feed(query: str, limit: int | None, settings: Settings) -> Feed:
    from app.corpus.pubmed import search_pubmed  # Files alone need no HTTP client.

    found = search_pubmed(query, settings)

    def share_done() -> float:
        total = found.total or 1
        return found.done / min(total, limit or total)

    return Feed(islice(found, limit), share_done, lambda: "PubMed")
