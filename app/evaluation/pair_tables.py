"""Spreadsheets: keeping cells as text on the way in, and reading a reviewed table of pairs back."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from app.errors import InvalidInput

SUFFIXES = (".csv", ".tsv")
# Excel reads a file without it in a legacy encoding.
BYTE_ORDER_MARK = "\ufeff"

# What a spreadsheet would run as a formula, or rewrite as a number, date or truth value: 1-2, 007, 15%, SEPT2.
_ALTERED = re.compile(
    r"""(?ix)'|[\t\r\n]|\s*[=+\-@＝＋－＠]|\s*(?:[$€£(]?[\d.][\d\s.,:/%e+)-]*(?:[ap]m)?|true|false
    |[\d\s,/-]*(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[\s,./-]*\d[\d\s,/-]*
    |\d{1,2}[\s/-](?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6})\s*$"""
)
_NEEDED = ("question", "answer", "context")
_KEEP = dict.fromkeys(["yes", "y", "true", "1", "keep", "ok"], True) | dict.fromkeys(
    ["no", "n", "false", "0", "drop", ""], False
)


def guarded(cell: str) -> str:
    return f"'{cell}" if _ALTERED.match(cell) else cell


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    block = io.StringIO()
    # With all text in quotes, a spreadsheet that splits at semicolons cannot start a formula inside a cell.
    csv.writer(block, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return block.getvalue()


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _ALTERED.match(cell[1:]) else cell


def reviewed_pairs(path: Path) -> Iterator[dict[str, str]]:
    """The rows that the `keep` column, if there is one, doesn't turn down."""
    for number, row in _rows(path):
        place, verdict = f"{path}, row {number}", row.get("keep", "yes").lower()
        if verdict not in _KEEP:
            raise InvalidInput("invalid_dataset", f"{place}: keep is {verdict[:40]!r}. Write yes or no.")
        if not _KEEP[verdict]:
            continue
        if blank := next((name for name in _NEEDED if not row[name]), None):
            raise InvalidInput("invalid_dataset", f"{place} has no {blank}. Fill it in, or set keep to no.")
        if " ".join(row["answer"].lower().split()) not in " ".join(row["context"].lower().split()):
            raise InvalidInput(
                "invalid_dataset",
                f"{place}: the answer {row['answer'][:80]!r} is not in the context. Quote it, or set keep to no.",
            )
        yield row | {"id": row.get("id") or f"row-{number}"}


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    content = path.read_bytes()
    try:
        text = content.decode(json.detect_encoding(content))
        for separator in ",;\t|":
            rows = enumerate(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True), 1)
            names = ([cell.strip().lower() for cell in cells] for number, cells in rows if number < 20)
            if header := next((each for each in names if set(_NEEDED) <= set(each)), None):
                for number, cells in rows:
                    if any(cell.strip() for cell in cells):
                        padded = [_unguarded(cell).strip() for cell in cells] + [""] * len(header)
                        yield number, dict(zip(header, padded, strict=False))
                return
    except (UnicodeDecodeError, csv.Error) as error:
        raise InvalidInput("invalid_dataset", f"{path} is not readable ({error}). Save it as CSV UTF-8.") from error
    raise InvalidInput("invalid_dataset", f"{path} needs a header row with the columns {', '.join(_NEEDED)}.")
