"""The rows of any table: finds the header, then makes a document of each row."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice

from app.corpus.formats.fields import document_from_fields, has_content, match_names, require_content
from app.corpus.formats.records import Record, Skipped

Row = tuple[int, list[str]]
# Titles and notes often stand above the header.
HEADER_SEARCH_ROWS = 30


def header_score(cells: list[str], columns: Mapping[str, str]) -> int:
    matched = match_names(cells, columns)
    return len(matched) + 100 * has_content(matched)


def table_documents(place: str, rows: Iterable[Row | Skipped], columns: Mapping[str, str]) -> Iterator[Record]:
    filled = (row for row in rows if isinstance(row, Skipped) or any(cell.strip() for cell in row[1]))
    top = list(islice(filled, HEADER_SEARCH_ROWS))
    candidates = [row for row in top if not isinstance(row, Skipped)]
    if not candidates:
        yield from (row for row in top if isinstance(row, Skipped))
        return
    header = max(candidates, key=lambda row: header_score(row[1], columns))
    names = _names(header[1])
    matched = require_content(names, columns)
    for row in chain(top[top.index(header) + 1 :], filled):
        if isinstance(row, Skipped):
            yield row
            continue
        number, cells = row
        if any(cell.strip() for cell in cells[len(names) :]):
            yield Skipped(f"{place}, row {number}", f"it has {len(cells)} cells under a header of {len(names)}")
        elif cells != header[1]:
            record = dict(zip(names, map(str.strip, cells), strict=False))
            yield document_from_fields(f"{place}, row {number}", record, matched)


def _names(header: list[str]) -> list[str]:
    """Unnamed and repeated columns are numbered, so that none hides another."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip()
        names[name if name and name not in names else f"{name} (column {number})".strip()] = None
    return list(names)
