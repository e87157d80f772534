"""JSON and JSON Lines, among them medspan's own export."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from app.corpus.documents import Document, Part
from app.corpus.formats.fields import document_from_fields, has_content, match_names, require_content
from app.corpus.formats.passages import bioasq_documents, squad_documents
from app.corpus.formats.records import Record, Skipped, Unreadable, checked
from app.corpus.formats.source import MAX_WHOLE_FILE_BYTES, Source

_EXPORT_KEYS = {"id", "title", "text", "metadata", "parts", "url"}
# Python and pandas write NaN for a missing value; no database takes it back as JSON.
_decode = json.JSONDecoder(
    parse_constant=lambda name: None,
    parse_float=lambda digits: number if math.isfinite(number := float(digits)) else None,
    strict=False,
).decode


def read(source: Source) -> Iterator[Record]:
    if not _is_one_value_a_line(source):
        yield from _parse(source.place, source.text(MAX_WHOLE_FILE_BYTES), source.columns)
        return
    for number, line in enumerate(source.lines(), 1):
        if line.strip():
            yield from _parse(f"{source.place}, line {number}", line.strip(), source.columns)


def _is_one_value_a_line(source: Source) -> bool:
    """The two suffixes get mixed up, so the first lines decide where they can."""
    first, _, rest = source.head().lstrip().partition("\n")
    if first.strip() in ("{", "[", "[{"):
        return False
    return source.suffix in (".jsonl", ".ndjson") or (first.rstrip().endswith("}") and rest.lstrip().startswith("{"))


def _parse(place: str, text: str, columns: Mapping[str, str]) -> Iterator[Record]:
    try:
        yield from _records(place, _decode(text), columns)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        yield Skipped(place, f"it is not valid JSON ({error.msg}: {line}column {error.colno})")
    except (RecursionError, ValueError):
        yield Skipped(place, "its JSON is nested too deeply or holds too long a number")


def _records(place: str, value: Any, columns: Mapping[str, str]) -> Iterator[Record]:
    if isinstance(value, list):
        for number, item in enumerate(value, 1):
            yield _document(f"{place}, record {number}", item, columns)
    elif not isinstance(value, dict):
        yield _document(place, value, columns)
    elif _lists(value.get("questions"), "snippets"):
        yield from bioasq_documents(place, value["questions"])
    elif _lists(value.get("data"), "paragraphs"):
        yield from squad_documents(place, value["data"])
    elif match_names(value, columns).keys() & {"text", "abstract", "pmid", "doi"}:
        yield _document(place, value, columns)
    elif wrapped := [items for items in value.values() if _holds_records(items, columns)]:
        yield from _records(place, [item for items in wrapped for item in items], columns)
    elif _holds_records(list(value.values()), columns) and not has_content(match_names(value, columns)):
        for key, item in value.items():
            yield _document(f"{place}, record {key!r}", {"id": key} | item if isinstance(item, dict) else item, columns)
    else:
        yield _document(place, value, columns)


def _lists(items: Any, key: str) -> bool:
    return isinstance(items, list) and any(isinstance(item, dict) and key in item for item in items)


def _holds_records(items: Any, columns: Mapping[str, str]) -> bool:
    return isinstance(items, list) and any(
        isinstance(item, dict) and has_content(match_names(item, columns)) for item in items
    )


def _document(place: str, record: Any, columns: Mapping[str, str]) -> Document | Skipped:
    if not isinstance(record, dict):
        return Skipped(place, "it is not a JSON object")
    try:
        if isinstance(record.get("metadata"), dict):
            if record.keys() <= _EXPORT_KEYS and record.get("id") and isinstance(record["id"], str):
                return checked(place, _exported(record))
            record = record.pop("metadata") | record
        return document_from_fields(place, record, require_content(record, columns))
    except Unreadable as error:
        return Skipped(place, str(error))


def _exported(record: dict[str, Any]) -> Document:
    """medspan's own shape, taken as it stands."""
    title, text = record.get("title"), record.get("text")
    if not isinstance(text, str) or not isinstance(title, str | None):
        raise Unreadable("its text and title must be strings")
    try:
        parts = tuple(Part(**part) for part in record.get("parts") or ())
        starts = [part.start for part in parts]
        valid = starts == sorted(starts) and all(
            isinstance(part.start, int) and isinstance(part.page, int | None) and isinstance(part.section, str | None)
            for part in parts
        )
    except TypeError:
        valid = False
    if not valid:
        raise Unreadable("its parts must be objects with a start, a page and a section, in order of start")
    return Document(record["id"], text, title, record["metadata"], parts)
