"""One open file, on disk or inside an archive, and the limits on reading it."""

import io
import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from app.corpus.formats.records import Unreadable

MB = 1 << 20
MAX_RECORD_BYTES = 32 * MB
MAX_WHOLE_FILE_BYTES = 256 * MB
_BUFFER_BYTES = 1 << 16
_XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w-]+)""")
_HTML_ENCODING = re.compile(rb"""\s*(?=<).*?<meta[^<>]*charset\s*=\s*["']?([\w-]+)""", re.I | re.S)


@dataclass(frozen=True, slots=True)
class Source:
    """`place` is what reports call the file; `name` is its own name, less any `.gz`."""

    place: str
    name: str
    stream: io.BufferedReader
    columns: Mapping[str, str] = field(default_factory=dict)
    # Told of every decompressed byte, and raises once the outermost file has expanded too far.
    expanded: Callable[[int], None] = lambda count: None
    # Told the place of each file, and each member of an archive, as its reading starts.
    entered: Callable[[str], None] = lambda place: None

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    def head(self) -> str:
        """The first characters, which stay unread."""
        return re.sub(r"\r\n?", "\n", self.stream.peek().decode(self._encoding(), "replace"))

    def content(self, limit: int = MAX_WHOLE_FILE_BYTES) -> bytes:
        content = bytearray()
        while chunk := self.stream.read(MB):
            content += chunk
            if len(content) > limit:
                raise too_large("the file", limit)
        return bytes(content)

    def text(self, limit: int = MAX_RECORD_BYTES) -> str:
        encoding = self._encoding()
        return self._decoded(io.BytesIO(self.content(limit)), encoding).read()

    def lines(self) -> Iterator[str]:
        text = self._decoded(self.stream, self._encoding())
        while line := text.readline(MAX_RECORD_BYTES + 1):
            if len(line) > MAX_RECORD_BYTES:
                raise too_large("a line", MAX_RECORD_BYTES)
            # Files joined with `cat` have a byte-order mark at each seam.
            yield line.lstrip("\ufeff")

    def chunks(self) -> Iterator[str]:
        text = self._decoded(self.stream, self._encoding(), newline="")
        while chunk := text.read(4 * _BUFFER_BYTES):
            yield chunk

    def _encoding(self) -> str:
        """What an XML or HTML file declares; otherwise Unicode, in the form that its first bytes show."""
        start = self.stream.peek()[:2048]
        declared = _XML_ENCODING.match(start) or ("htm" in self.suffix and _HTML_ENCODING.match(start))
        if declared and not (name := declared[1].decode().lower()).startswith("utf"):
            try:
                b"<a>".decode(name)
            except (LookupError, ValueError):
                raise Unreadable(f"it declares the unknown encoding {name!r}; save it as UTF-8") from None
            # Browsers read Latin-1 as its Windows superset, so pages rely on that.
            return "cp1252" if name == "iso-8859-1" else name
        return json.detect_encoding(start[:4])

    @staticmethod
    def _decoded(stream: Any, encoding: str, newline: str | None = None) -> io.TextIOWrapper:
        return io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline=newline)


def too_large(what: str, limit: int) -> Unreadable:
    return Unreadable(f"{what} is over the limit of {limit // MB} MB; split it")


def metered(stream: Any, on_read: Callable[[int], None]) -> io.BufferedReader:
    """The same bytes, with the size of each read reported."""
    return io.BufferedReader(_Meter(stream, on_read), _BUFFER_BYTES)


class _Meter(io.RawIOBase):
    def __init__(self, stream: Any, on_read: Callable[[int], None]) -> None:
        self._stream = stream
        self._on_read = on_read

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        # Seeking in a compressed stream decompresses it again, unmetered.
        return isinstance(self._stream, io.FileIO | io.BytesIO)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._stream.seek(offset, whence) if self.seekable() else 0

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        self._on_read(count)
        return count
