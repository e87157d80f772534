"""A text file, kept as it is."""

import re
from collections.abc import Iterator

from app.corpus.formats.records import Record, Unreadable, make_document
from app.corpus.formats.source import Source


def read(source: Source) -> Iterator[Record]:
    text = "\n".join(line.rstrip() for line in source.text().split("\n")).strip()
    if not text:
        raise Unreadable("the file is empty")
    if "\0" in text:
        raise Unreadable("it is a binary file, not text")
    if re.fullmatch(r"[0-9\n]+", text):
        raise Unreadable("it lists only PMIDs; save the search in PubMed format, or import it as a PubMed query")
    yield make_document(source.place, source.stem, text, {"file": source.name})
