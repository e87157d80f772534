"""An Excel workbook: every sheet that has a title, abstract or text column."""

import warnings
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from app.corpus.formats.office import open_package
from app.corpus.formats.records import Record, Skipped, Unreadable
from app.corpus.formats.source import Source
from app.corpus.formats.table import Row, table_documents

_LAST_ROW = 1 << 20
# They are about styles and extensions, which would matter only if the workbook were saved again.
warnings.filterwarnings("ignore", module=r"openpyxl\.")


def read(source: Source) -> Iterator[Record]:
    file, _ = open_package(source)
    try:
        # With defusedxml installed, openpyxl refuses entities.
        sheets = load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets
    except Exception as error:
        raise _damaged(error) from error
    for sheet in sheets:
        place = f"{source.place}, sheet {sheet.title}"
        try:
            yield from table_documents(place, _rows(sheet), source.columns)
        except Unreadable as error:
            yield Skipped(place, str(error))


def _rows(sheet: Any) -> Iterator[Row]:
    # Some programs write dimensions that leave rows out.
    sheet.reset_dimensions()
    try:
        for number, cells in enumerate(sheet.iter_rows(max_row=_LAST_ROW, values_only=True), 1):
            yield number, [_shown(cell) for cell in cells]
    except Exception as error:
        raise _damaged(error) from error


def _shown(cell: Any) -> str:
    """As the cell would be in a CSV, so that both give the same document."""
    if isinstance(cell, datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else unescape(str(cell)).replace("\r\n", "\n")


def _damaged(error: Exception) -> Unreadable:
    """openpyxl has no error type of its own: a damaged file raises whatever the code that met it does."""
    return Unreadable(f"it is not a readable workbook ({error.__cause__ or error}); save it again from Excel")
