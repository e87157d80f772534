"""Opens gzip, zip and tar as streams. Nothing is written to disk, so a member's name is only ever a label."""

import gzip
import io
import logging
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from app.corpus.formats.choice import reader_for
from app.corpus.formats.records import NOT_UTF8, Record, Skipped, Unreadable
from app.corpus.formats.source import MB, Source, metered

MAX_EXPANSION = 100
EXPANSION_ALLOWANCE = 256 * MB
MAX_DEPTH = 4
UNEXPECTED = "medspan failed while reading it"
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
_OFFICE_SUFFIXES = {".docx", ".xlsx", ".xlsm", ".pptx", ".odt", ".ods", ".odp", ".epub"}
# Opening a member costs time even if it is empty, so each counts towards the expansion.
_MEMBER_COST = 4096


class _ExpandsTooFar(BaseException):
    """Not an `Exception`, so that it passes every parser and inner archive and stops the outermost file."""


def expansion_guard(size: int) -> Callable[[int], None]:
    left = EXPANSION_ALLOWANCE + MAX_EXPANSION * size

    def spend(count: int) -> None:
        nonlocal left
        left -= count
        if left < 0:
            raise _ExpandsTooFar

    return spend


def is_clutter(name: str) -> bool:
    """Hidden files, and what macOS, Windows and Office leave beside a user's own."""
    hidden = name.startswith((".", "~$")) and name not in (".", "..")
    return hidden or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def read_source(source: Source) -> Iterator[Record]:
    try:
        yield from _read(source, 0)
    except _ExpandsTooFar:
        limit = f"{MAX_EXPANSION} times its size plus {EXPANSION_ALLOWANCE // MB} MB"
        yield Skipped(source.place, f"it expands past the limit of {limit}; unpack it and import what it holds")


def _read(source: Source, depth: int) -> Iterator[Record]:
    """A fault ends this file only, and what came before the fault stands."""
    source.entered(source.place)
    count = 0
    try:
        for record in _records(source, depth):
            count += 1
            yield record
        if count:
            return
        cause = "it holds no records"
    except Unreadable as error:
        cause = str(error)
    except UnicodeError:
        cause = NOT_UTF8
    except _DAMAGE as error:
        cause = f"it is damaged or cut short ({error}); download or export it again"
    except Exception as error:
        logging.getLogger(__name__).debug("Reading %s failed", source.place, exc_info=True)
        cause = f"{UNEXPECTED} ({error!r})"
    yield Skipped(f"{source.place}, after record {count}" if count else source.place, cause)


def _records(source: Source, depth: int) -> Iterator[Record]:
    start = source.stream.peek()
    if not start:
        raise Unreadable("the file is empty")
    if start.startswith(b"\x1f\x8b"):
        unpack = _gunzip
    elif start.startswith((b"PK\x03\x04", b"PK\x05\x06")) and source.suffix not in _OFFICE_SUFFIXES:
        unpack = _unzip
    elif start[257:263] in (b"ustar\0", b"ustar "):
        unpack = _untar
    else:
        return reader_for(source)(source)
    if depth == MAX_DEPTH:
        raise Unreadable(f"archives are nested more than {MAX_DEPTH} deep; unpack the outer ones")
    return unpack(source, depth + 1)


def _gunzip(source: Source, depth: int) -> Iterator[Record]:
    with gzip.GzipFile(fileobj=source.stream) as file:
        name = source.name[:-3] if source.suffix == ".gz" else source.name
        yield from _records(replace(source, name=name, stream=metered(file, source.expanded)), depth)


def _unzip(source: Source, depth: int) -> Iterator[Record]:
    # A zip's directory is at its end, so one inside another archive has to be held in memory.
    stream = source.stream if source.stream.seekable() else io.BytesIO(source.content())
    try:
        archive = zipfile.ZipFile(stream)
    except (NotImplementedError, ValueError) as error:
        raise zipfile.BadZipFile(error) from error
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        if member.filename.endswith("/"):
            continue
        try:
            file = archive.open(member)
        except (RuntimeError, ValueError, *_DAMAGE) as error:
            cause = (
                "it needs a password; unpack it first" if member.flag_bits & 1 else f"it can't be unpacked ({error})"
            )
            yield Skipped(f"{source.place}/{member.filename}", cause)
        else:
            with file:
                yield from _read_member(source, member.filename, file, depth)


def _untar(source: Source, depth: int) -> Iterator[Record]:
    with tarfile.open(fileobj=source.stream, mode="r|", errors="replace") as archive:
        for member in archive:
            if member.isfile():
                yield from _read_member(source, member.name, archive.extractfile(member), depth)
            elif not member.isdir():
                yield Skipped(f"{source.place}/{member.name}", "it is a link or a device, not a file")


def _read_member(archive: Source, name: str, file: Any, depth: int) -> Iterator[Record]:
    archive.expanded(_MEMBER_COST)
    path = PurePosixPath(name.replace("\\", "/"))
    if not any(map(is_clutter, path.parts)):
        stream = metered(file, archive.expanded)
        yield from _read(replace(archive, place=f"{archive.place}/{path}", name=path.name, stream=stream), depth)
