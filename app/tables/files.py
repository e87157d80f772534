"""An evidence table as CSV, xlsx or JSON, a row at a time."""

import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from app.evaluation.pair_tables import BYTE_ORDER_MARK, csv_lines
from app.tables.plan import TablePlan

Rows = Iterable[dict[str, Any]]
Value = str | int | float | None

# With each column's width in a workbook.
_CITATION = {"document_id": 12, "title": 50, "authors": 24, "year": 6, "journal": 18, "doi": 18, "pmid": 10, "url": 18}
_WIDTHS_FOR_A_QUESTION = (32, 8, 60)
# Excel counts UTF-16 units, and a longer cell spills into the next rows when it opens a CSV.
_LONGEST_CELL = 32_000
_ROWS_IN_A_SHEET = 1_048_575
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_READ_AS_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


def _header(plan: TablePlan) -> list[Value]:
    asked = (column.question + part for column in plan.questions for part in ("", " (score)", " (quote)"))
    return list(map(_fitted, [*_CITATION, "retracted", *asked]))


def _values(row: dict[str, Any]) -> list[Value]:
    values = [(row | {"authors": "; ".join(row["authors"])})[name] for name in _CITATION]
    values.append("yes" if row["retracted"] else "no")
    for cell in row["cells"]:
        quotes = " … ".join(each["quote"] for each in [cell, *cell["more_quotes"]]) if cell else None
        values += [cell["answer"], cell["score"], quotes] if cell else [None] * 3
    return list(map(_fitted, values))


def _fitted(value: Value) -> Value:
    if not isinstance(value, str):
        return value
    units = _NOT_IN_XML.sub(" ", value).encode("utf-16-le")
    return units[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore") + "…" * (len(units) > 2 * _LONGEST_CELL) or None


def _csv(plan: TablePlan, rows: Rows) -> Iterator[bytes]:
    yield (BYTE_ORDER_MARK + csv_lines([_header(plan)])).encode()
    for row in rows:
        yield csv_lines([map(_as_number_if_plain, _values(row))]).encode()


def _as_number_if_plain(value: Value) -> Value:
    """A spreadsheet shows a PMID or a count unchanged, so it needs no apostrophe."""
    return int(value) if isinstance(value, str) and re.fullmatch("[1-9][0-9]{0,10}", value) else value


def _json(plan: TablePlan, rows: Rows) -> Iterator[bytes]:
    questions = [column.model_dump() for column in plan.questions]
    yield f'{{"questions": {json.dumps(questions)}, "rows": ['.encode()
    for number, row in enumerate(rows):
        yield f"{',' if number else ''}\n{json.dumps(row)}".encode()
    yield b"\n]}\n"


def _xlsx(plan: TablePlan, rows: Rows) -> Iterator[bytes]:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)

    def cell_of(value: Value, is_heading: bool = False) -> Any:
        cell = WriteOnlyCell(sheet, _READ_AS_AN_ESCAPE.sub("_x005F_", value) if isinstance(value, str) else value)
        cell.alignment = wrapped
        if isinstance(value, str):
            cell.data_type = "s"  # Or "=..." would be stored as a formula.
        if is_heading:
            cell.font = bold
        return cell

    for number, row in enumerate(chain(rows, [None])):
        if number % _ROWS_IN_A_SHEET == 0:
            sheet = book.create_sheet("Evidence")
            sheet.freeze_panes = "C2"
            for place, width in enumerate([*_CITATION.values(), 10, *_WIDTHS_FOR_A_QUESTION * len(plan.questions)], 1):
                sheet.column_dimensions[get_column_letter(place)].width = width
            sheet.append([cell_of(name, is_heading=True) for name in _header(plan)])
        if row:
            sheet.append([cell_of(value) for value in _values(row)])
    with tempfile.TemporaryFile() as file:
        book.save(file)
        file.seek(0)
        yield from iter(partial(file.read, 2**18), b"")


@dataclass(frozen=True)
class Format:
    media_type: str
    pieces: Callable[[TablePlan, Rows], Iterator[bytes]]


FORMATS = {
    "csv": Format("text/csv", _csv),
    "xlsx": Format("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", _xlsx),
    "json": Format("application/json", _json),
}
