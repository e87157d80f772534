"""Parses files in a second process while this one stores and indexes, each being about half of an import's work."""

import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from queue import Queue
from typing import Any

from app.corpus.children import child_process, receive_request
from app.corpus.documents import Document
from app.corpus.formats import Record, read_sources
from app.errors import Unavailable

_CHUNK_CHARACTERS = 100_000
_CHUNK_SECONDS = 0.2
_BLOCK_BYTES = 1 << 17
# Room for the next batch, and no more.
_BLOCKS_AHEAD = 200
_PARSER = "app.corpus.read_ahead"


class ReadAhead(Iterator[Record]):
    """Gives what `read_sources` would, with the same `place`, `path` and `bytes_done`."""

    def __init__(self, paths: list[Path], columns: Mapping[str, str] | None) -> None:
        self.place = self.path = ""
        self.bytes_done = 0
        self._records = self._receive((paths, columns))
        next(self._records)  # Starts the process, which gets to work while this one opens the store.

    def __next__(self) -> Record:
        return next(self._records)

    def _receive(self, request: object) -> Iterator[Any]:
        with child_process(_PARSER, request, stdout=subprocess.PIPE) as parser:
            assert parser.stdout
            yield
            try:
                while (chunk := pickle.load(parser.stdout)) is not None:
                    for place, path, bytes_done, record in chunk:
                        self.place, self.path, self.bytes_done = place, path, bytes_done
                        yield record
            except (EOFError, pickle.UnpicklingError):
                where = f"in or soon after {self.place}" if self.place else "at the start"
                detail = f"The process reading the files died {where}. Import the files in smaller groups to find why."
                raise Unavailable("reader_crashed", detail) from None


def _chunks(paths: list[Path], columns: Mapping[str, str] | None) -> Iterator[object]:
    reading = read_sources(paths, columns)
    chunk: list[tuple[str, str, int, Record]] = []
    characters, started = 0, time.monotonic()
    for record in reading:
        chunk.append((reading.place, reading.path, reading.bytes_done, record))
        characters += len(record.text) if isinstance(record, Document) else 0
        if characters >= _CHUNK_CHARACTERS or time.monotonic() - started >= _CHUNK_SECONDS:
            yield chunk
            chunk, characters, started = [], 0, time.monotonic()
    yield chunk
    yield None


def main() -> None:
    request = receive_request()
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    # A pipe holds too little to keep the parser busy while the other side commits.
    blocks: Queue[bytes] = Queue(_BLOCKS_AHEAD)

    def send() -> None:
        with suppress(BrokenPipeError):  # The parent has gone, and this process is about to.
            while True:
                output.write(blocks.get())
                output.flush()
                blocks.task_done()

    threading.Thread(target=send, daemon=True).start()
    for data in map(pickle.dumps, _chunks(*request)):
        for start in range(0, len(data), _BLOCK_BYTES):
            blocks.put(data[start : start + _BLOCK_BYTES])
    blocks.join()


if __name__ == "__main__":
    main()
