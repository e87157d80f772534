"""Word vectors on disk: GloVe text, word2vec text (as fastText's .vec) and word2vec binary, plain or gzipped."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from io import BufferedIOBase
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from app.cli.output import written_whole
from app.errors import InvalidInput, NotFound

Matrix = NDArray[np.float32]
Entry = tuple[bytes, Matrix]

_HEADER = re.compile(rb"\s*(\d{1,12})\s+(\d{1,5})\s*")
_NUMBER = re.compile(rb"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_PRINTABLE = re.compile(rb"[!-~]+")
_LONGEST_LINE, _LINES_SAMPLED = 1 << 20, 8


@dataclass(frozen=True)
class Vectors:
    """Row i of `matrix` belongs to word i. Files list common words first."""

    words: list[str]
    matrix: Matrix

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}


def read_vectors(path: Path, most_words: int | None = None) -> Vectors:
    """Of a word that is listed twice, the first vector counts."""
    if not path.is_file():
        raise NotFound("file_not_found", f"{path} is not a file. Name a GloVe or word2vec file.")
    with path.open("rb") as file:
        gzipped = file.read(2) == b"\x1f\x8b"
    found: dict[str, Matrix] = {}
    try:
        with gzip.open(path) if gzipped else path.open("rb") as stream:
            for word, vector in _entries(stream):
                # word2vec's own tool cuts long words in the middle of a character.
                name = b"_".join(word.split()).decode(errors="replace")
                if not np.isfinite(vector).all():
                    raise ValueError(f"the vector of {name[:40]!r} holds a value that is not a finite number")
                if name:
                    found.setdefault(name, vector)
                if len(found) == most_words:
                    break
        if not found:
            raise ValueError("it holds no vector")
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InvalidInput(
            "invalid_vectors",
            f"{path} is not readable as word vectors: {error}. Give a GloVe or word2vec file, UTF-8 text or binary, "
            "plain or gzipped. Unpack a .zip first; for a gensim or fastText model, give its word2vec or .vec export.",
        ) from error
    return Vectors(list(found), np.stack(list(found.values())))


def _entries(stream: BufferedIOBase) -> Iterator[Entry]:
    first = stream.readline(_LONGEST_LINE).removeprefix(codecs.BOM_UTF8)
    if not (header := _HEADER.fullmatch(first)):
        yield from _text_entries(chain([first], stream), None, 1)
        return
    count, size = map(int, header.groups())
    start, lines = stream.tell(), [stream.readline(_LONGEST_LINE).split() for _ in range(_LINES_SAMPLED)]
    stream.seek(start)
    # Text and binary files have the same header and no reliable ending to their names.
    is_text = all(_PRINTABLE.fullmatch(fields[-1]) for fields in lines if fields)
    yield from _text_entries(stream, size, 2) if is_text else _binary_entries(stream, count, size)


def _text_entries(lines: Iterable[bytes], size: int | None, first_line: int) -> Iterator[Entry]:
    """The numbers are counted from the line's end, because some of GloVe's words hold spaces."""
    for number, line in enumerate(lines, first_line):
        if not (fields := line.split()):
            continue
        size = size or len(fields) - 1
        word = fields[:-size]
        # A word that is itself a space leaves only its numbers.
        too_few = len(fields) < size + (not line[:1].isspace())
        try:
            if not size or too_few or (len(word) > 1 and _NUMBER.fullmatch(word[-1])):
                raise ValueError
            vector = np.array(fields[-size:], np.float32)
        except ValueError:
            raise ValueError(f"line {number} is not a word followed by {size or 'its'} numbers") from None
        yield b" ".join(word), vector


def _binary_entries(stream: BufferedIOBase, count: int, size: int) -> Iterator[Entry]:
    for number in range(count):
        word = bytearray()
        while (byte := stream.read(1)) not in (b" ", b""):
            word += byte
        values = stream.read(4 * size)
        if not size or len(values) < 4 * size:
            raise ValueError(f"its header promises {count:,} vectors of {size} numbers, and it ends after {number:,}")
        yield bytes(word), np.frombuffer(values, "<f4")
    if stream.read(_LONGEST_LINE).strip():
        raise ValueError(f"it holds more than the {count:,} vectors of {size} numbers that its header promises")


def write_vectors(vectors: Vectors, path: Path) -> None:
    """As word2vec text, gzipped if the name says so. The file appears whole or not at all."""
    count, size = vectors.matrix.shape
    layout = "%s" + " %.5g" * size + "\n"
    with written_whole(path) as file, gzip.open(file, "wb") if path.suffix.lower() == ".gz" else file as stream:
        stream.write(f"{count} {size}\n".encode())
        for word, row in zip(vectors.words, vectors.matrix, strict=True):
            stream.write((layout % (word, *row.tolist())).encode())
