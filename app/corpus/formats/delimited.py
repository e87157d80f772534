"""CSV and TSV, with whichever separator the header shows."""

import csv
from collections.abc import Iterator

from app.corpus.formats.records import Record, Skipped, Unreadable
from app.corpus.formats.source import MAX_RECORD_BYTES, Source
from app.corpus.formats.table import HEADER_SEARCH_ROWS, Row, header_score, table_documents

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))


def read(source: Source) -> Iterator[Record]:
    top = [line for line in source.head().split("\n") if line.strip(",;\t ")][:HEADER_SEARCH_ROWS]

    def fit(separator: str) -> tuple[int, int]:
        rows = [next(csv.reader([line], delimiter=separator)) for line in top]
        best = max(rows, key=lambda cells: header_score(cells, source.columns), default=[])
        return header_score(best, source.columns), len(best)

    separator = max(",;\t|" if source.suffix == ".csv" else "\t,;|", key=fit)
    return table_documents(source.place, _rows(source, separator), source.columns)


def _rows(source: Source, separator: str) -> Iterator[Row | Skipped]:
    """A stray quote would swallow the rows after it, so those lines are read again without its row."""
    lines = source.lines()
    again: list[str] = []
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.pop() if again else next(lines, ""):
            taken.append(line)
            yield line

    def new_reader() -> Iterator[list[str]]:
        return csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=True)

    reader = new_reader()
    number = reread = 0
    while True:
        number += 1
        taken.clear()
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error:
            reread += len(taken) - 1
            if reread > 100_000 + 10 * number:
                raise Unreadable(f"its quotes don't pair up from row {number}; save it again as CSV") from None
            again += reversed(taken[1:])
            reader = new_reader()
            if separator == "\t":
                # Many programs write TSV with no quoting, where a quote is only a character.
                yield number, taken[0].split("\t")
            else:
                yield Skipped(f"{source.place}, row {number}", 'its quotes don\'t pair up; write a " in a cell as ""')
