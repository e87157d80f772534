"""Reading the files that a command is given."""

import gzip
import io
import json
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from app.cli.console import stderr
from app.corpus.documents import Document
from app.errors import InvalidInput, NotFound
from app.evaluation.datasets import LabelledQuestion, read_labelled


def read_questions(paths: Iterable[Path] | None) -> list[LabelledQuestion]:
    return [question for path in paths or () for question in read_labelled(path)]


def read_documents(paths: list[Path]) -> Iterator[Document]:
    """Whatever `medspan ingest` reads."""
    from app.corpus.formats import Skipped, read_sources

    for record in read_sources(paths):
        if isinstance(record, Skipped):
            stderr.print(f"Skipped {record.place}: {record.cause}")
        elif isinstance(record, Document):
            yield record


def json_lines(path: Path) -> list[dict[str, Any]]:
    """A file of the data folder."""
    if not path.is_file():
        raise NotFound("data_not_found", f"{path} is missing. docs/benchmarks/data.md describes the data folder.")
    try:
        return [json.loads(line) for line in read_lines(path) if line.strip()]
    except ValueError as error:
        raise InvalidInput("invalid_dataset", f"{path} is not JSON Lines: {error}.") from error


def read_lines(path: Path) -> Iterator[str]:
    try:
        with open_bytes(path) as file:
            yield from (line.removesuffix("\n") for line in io.TextIOWrapper(file, encoding="utf-8-sig"))
    except (UnicodeDecodeError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InvalidInput("invalid_text", f"{path} is not whole UTF-8 text ({error}). Save it as UTF-8.") from error


def open_bytes(path: Path) -> IO[bytes] | gzip.GzipFile:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def check_apart(out: Path, inputs: Iterable[Path]) -> None:
    if out.resolve() in [path.resolve() for path in inputs]:
        raise InvalidInput("destination_in_use", f"{out} is one of the inputs. Name another file for --out.")
