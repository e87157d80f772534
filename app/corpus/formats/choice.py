"""Chooses a file's reader."""

from collections.abc import Callable, Iterator
from importlib import import_module

from app.corpus.formats.records import Record, Unreadable
from app.corpus.formats.source import Source


def reader_for(source: Source) -> Callable[[Source], Iterator[Record]]:
    if source.suffix not in (".json", ".jsonl", ".ndjson"):
        raise Unreadable("medspan doesn't read this kind of file")
    return import_module("app.corpus.formats.json_records").read
