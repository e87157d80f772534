"""Streams a multipart body into files. Starlette's own parser would first copy it all to the system's temp folder."""

import os
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header
from starlette.requests import ClientDisconnect

from app.corpus.disk import disk_full, is_full
from app.corpus.jobs.uploads import new_upload_path
from app.errors import InvalidInput, TooLarge, Unavailable

MAX_FILES = 20_000


async def receive_files(request: Request, folder: Path, limit_megabytes: int) -> None:
    """The files are safely on disk when this returns."""
    media_type, options = parse_options_header(request.headers.get("content-type"))
    if media_type != b"multipart/form-data" or not options.get(b"boundary"):
        raise _malformed("The body is not multipart/form-data")
    _check_size(int(request.headers.get("content-length", 0)), limit_megabytes)
    receiver = _Receiver(folder)
    received = 0
    try:
        parser = receiver.parser(options[b"boundary"])
        async for chunk in request.stream():
            received += len(chunk)
            _check_size(received, limit_megabytes)
            await run_in_threadpool(parser.write, chunk)
    except (FormParserError, ClientDisconnect) as error:
        raise _malformed(f"The multipart body is malformed or cut short ({error})") from error
    except OSError as error:
        if is_full(folder, error):
            raise disk_full(folder.parent) from error
        detail = f"Cannot store the upload: {error.strerror}. Check the data folder's permissions."
        raise Unavailable("upload_not_stored", detail) from error
    finally:
        receiver.abandon()
    if not receiver.is_whole or not receiver.files:
        raise _malformed("The body holds no file" if receiver.is_whole else "The multipart body is cut short")


class _Receiver:
    def __init__(self, folder: Path) -> None:
        self.files = 0
        self.is_whole = False
        self._folder = folder
        self._headers: list[bytearray] = []
        self._file: BinaryIO | None = None

    def parser(self, boundary: bytes) -> MultipartParser:
        return MultipartParser(
            boundary,
            {
                "on_part_begin": self._headers.clear,
                "on_header_begin": lambda: self._headers.append(bytearray()),
                "on_header_field": self._add_to_header,
                "on_header_value": self._add_to_header,
                "on_headers_finished": self._open,
                "on_part_data": self._write,
                "on_part_end": self._close,
                "on_end": lambda: setattr(self, "is_whole", True),
            },
        )

    def abandon(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()

    def _add_to_header(self, data: bytes, start: int, end: int) -> None:
        self._headers[-1] += data[start:end]

    def _open(self) -> None:
        disposition = next((each for each in self._headers if each.lower().startswith(b"content-disposition")), b"")
        name = parse_options_header(bytes(disposition))[1].get(b"filename")
        if name is None:
            raise _malformed("A part of the body is not a file")
        if self.files >= MAX_FILES:
            raise TooLarge("too_many_files", f"An upload may hold {MAX_FILES:,} files. Send more as a zip archive.")
        self._file = new_upload_path(self._folder, self.files, name.decode(errors="replace")).open("wb")
        self.files += 1

    def _write(self, data: bytes, start: int, end: int) -> None:
        assert self._file
        self._file.write(data[start:end])

    def _close(self) -> None:
        assert self._file
        self._file.flush()
        os.fsync(self._file.fileno())
        self._file.close()


def _check_size(size: int, limit_megabytes: int) -> None:
    if size > limit_megabytes << 20:
        remedy = "Split it, use `medspan ingest`, or raise MEDSPAN_MAX_UPLOAD_MB."
        raise TooLarge("upload_too_large", f"An upload may hold {limit_megabytes:,} MiB. {remedy}")


def _malformed(cause: str) -> InvalidInput:
    return InvalidInput("invalid_upload", f"{cause}. Send each file as a part named `file`: curl -F file=@papers.ris")
