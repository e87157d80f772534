"""How a user names a table's columns, on the command line and in a query string."""

from collections.abc import Iterable

from app.corpus.formats.fields import check_columns
from app.errors import InvalidInput


def parse_columns(pairs: Iterable[str]) -> dict[str, str]:
    columns = {}
    for pair in pairs:
        field, _, name = pair.partition("=")
        if not name.strip():
            raise InvalidInput("invalid_column", f"{pair[:80]!r} names no column. Write FIELD=NAME: text=Summary.")
        columns[field.strip().lower()] = name.strip()
    check_columns(columns)
    return columns
