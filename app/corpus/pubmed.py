"""Every record that a PubMed query finds, however many there are, newest first."""

import io
import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import date

from app.corpus.documents import Document
from app.corpus.eutils import BadReply, EUtilities
from app.corpus.formats import Record, Skipped, pubmed_xml
from app.corpus.formats.records import Unreadable
from app.corpus.formats.source import Source
from app.errors import InvalidInput
from app.settings import Settings

# ESearch lists no more than this for one PubMed query, whatever `retstart` is.
SEARCH_CAP = 9999
FETCH_BATCH = 200


def search_pubmed(query: str, settings: Settings) -> "PubMedSearch":
    """Nothing is sent until the first record is asked for. Faults of the service raise a `MedspanError`."""
    if not query.strip():
        raise InvalidInput("empty_query", 'The PubMed query is empty. Give one, such as "metformin AND AMPK".')
    return PubMedSearch(query.strip(), settings)


@dataclass(frozen=True)
class _Slice:
    """The records that entered PubMed on these days and, once that is a single day, that have these PMIDs."""

    days: range = range(date(1700, 1, 1).toordinal(), date(2200, 1, 1).toordinal())
    pmids: range | None = None

    def parameters(self, query: str) -> dict[str, str]:
        first, last = (f"{date.fromordinal(self.days[end]):%Y/%m/%d}" for end in (0, -1))
        term = f"({query}) AND {self.pmids[0]}:{self.pmids[-1]}[UID]" if self.pmids else query
        return {"term": term, "datetype": "edat", "mindate": first, "maxdate": last}

    def halves(self) -> list["_Slice"]:
        if len(self.days) > 1:
            return [replace(self, days=half) for half in _halves(self.days)]
        return [replace(self, pmids=half) for half in _halves(self.pmids or range(1, 1 << 27))]


def _halves(whole: range) -> tuple[range, ...]:
    return (whole[len(whole) // 2 :], whole[: len(whole) // 2]) if len(whole) > 1 else ()


class PubMedSearch(Iterator[Record]):
    """`done` of `total` is the progress, in records. `total` is known once the first record has come."""

    def __init__(self, query: str, settings: Settings) -> None:
        self.done = 0
        self.total = 0
        self._query = query
        self._records = self._run(settings)

    def __next__(self) -> Record:
        return next(self._records)

    def _run(self, settings: Settings) -> Iterator[Record]:
        with closing(EUtilities(settings)) as ncbi:
            self.total, pmids = _search(ncbi, {"term": self._query})
            if not self.total:
                yield Skipped("PubMed", f"nothing matches the query {self._query!r}")
            listings = [pmids] if self.total <= SEARCH_CAP else self._list_slices(ncbi, _Slice(), self.total)
            for listing in listings:
                listing.sort(key=int, reverse=True)
                for start in range(0, len(listing), FETCH_BATCH):
                    yield from self._fetch(ncbi, listing[start : start + FETCH_BATCH])
        if self.done < self.total:
            yield Skipped("PubMed", f"it counted {self.total} records but listed only {self.done}")

    def _list_slices(self, ncbi: EUtilities, whole: _Slice, count: int) -> Iterator[list[str]]:
        """Halves a query that finds too many until each part is under the cap."""
        for half in whole.halves():
            if count <= 0:
                return
            found, pmids = _search(ncbi, half.parameters(self._query))
            yield from [pmids] if found <= SEARCH_CAP else self._list_slices(ncbi, half, found)
            count -= found

    def _fetch(self, ncbi: EUtilities, pmids: list[str]) -> Iterator[Record]:
        records = ncbi.call("efetch", {"id": ",".join(pmids), "retmode": "xml"}, _parse_records)
        documents = {record.id: record for record in records if isinstance(record, Document)}
        causes = {record.cause for record in records if isinstance(record, Skipped)}
        for pmid in pmids:
            self.done += 1
            yield documents.get(pmid) or Skipped(
                f"PMID {pmid}", "; or ".join(sorted(causes)) or "PubMed sent no record"
            )


def _search(ncbi: EUtilities, parameters: dict[str, str]) -> tuple[int, list[str]]:
    return ncbi.call("esearch", parameters | {"retmax": str(SEARCH_CAP), "retmode": "json"}, _parse_search)


def _parse_search(reply: bytes) -> tuple[int, list[str]]:
    try:
        result = json.loads(reply, strict=False)["esearchresult"]
        if "ERROR" in result:
            raise BadReply(result["ERROR"])
        return int(result["count"]), [str(int(pmid)) for pmid in result["idlist"]]
    except (ValueError, KeyError, TypeError) as error:
        raise BadReply("its reply was not a search result") from error


def _parse_records(reply: bytes) -> list[Record]:
    if not reply.rstrip().endswith((b"</PubmedArticleSet>", b"<PubmedArticleSet/>")):
        raise BadReply("its reply was cut short, or was not PubMed XML")
    try:
        return list(pubmed_xml.read(Source("PubMed", "efetch.xml", io.BufferedReader(io.BytesIO(reply)))))
    except Unreadable as error:
        raise BadReply(str(error)) from error
