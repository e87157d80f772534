"""The line syntax that MEDLINE and RIS share: a tag, a hyphen and a value that may run over several lines."""

import re
from collections.abc import Iterator

from app.corpus.formats.source import MAX_RECORD_BYTES, Source, too_large

Fields = dict[str, list[str]]


def tagged_records(source: Source, tag: re.Pattern[str], first: str, last: str = "") -> Iterator[tuple[str, Fields]]:
    """Each record's place and fields. A value keeps its line breaks, since what they mean depends on the field."""
    fields: dict[str, list[list[str]]] = {}
    lines: list[str] = []
    start = size = 0
    after_blank = False
    for number, line in enumerate(source.lines(), 1):
        if found := tag.match(line):
            name = found[1]
            # With no closing tag, a title that comes again after a gap shows a record that has lost its first line.
            headless = not last and after_blank and "TI" in fields and name in ("OWN", "TI")
            if fields and (name in (first, last) or headless):
                yield f"{source.place}, line {start}", _joined(fields)
                fields = {}
            if not fields:
                start, size = number, 0
            lines = [line[found.end() :].strip()]
            if name != last:
                fields.setdefault(name, []).append(lines)
        elif fields and line.strip():
            lines.append(line.strip())
        after_blank = line.isspace()
        size += len(line)
        if size > MAX_RECORD_BYTES:
            raise too_large(f"the record at line {start}", MAX_RECORD_BYTES)
    if fields:
        yield f"{source.place}, line {start}", _joined(fields)


def _joined(fields: dict[str, list[list[str]]]) -> Fields:
    return {name: ["\n".join(lines).strip() for lines in values] for name, values in fields.items()}


def values(fields: Fields, *tags: str) -> list[str]:
    """The values of the first of these tags that has any, each on one line."""
    for tag in tags:
        if found := [value.replace("\n", " ") for value in fields.get(tag, ()) if value]:
            return found
    return []


def value(fields: Fields, *tags: str) -> str | None:
    return next(iter(values(fields, *tags)), None)
