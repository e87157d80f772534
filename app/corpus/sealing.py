"""A backup's checksum. SQLite has none: it finds a broken page, but gives back a damaged text as if it were whole."""

import os
import zlib
from pathlib import Path
from typing import BinaryIO

from app.errors import InvalidInput

# The two fields of SQLite's header that are the application's: `user_version` and `application_id`.
_CHECKSUM_AT, _MARK_AT, _HEADER_BYTES = 60, 68, 100
_MARK = b"mdsp"


def seal(path: Path) -> None:
    with path.open("r+b") as file:
        for position, value in ((_CHECKSUM_AT, _checksum(file)), (_MARK_AT, _MARK)):
            file.seek(position)
            file.write(value)
        file.flush()
        os.fsync(file.fileno())


def check_seal(path: Path) -> None:
    """A data folder's own database has none. Call it before SQLite opens the file: closing it drops SQLite's locks."""
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
        if header.startswith(_MARK, _MARK_AT) and not header.startswith(_checksum(file), _CHECKSUM_AT):
            raise InvalidInput("backup_damaged", f"{path} is damaged, or was edited. Restore from another copy.")


def _checksum(file: BinaryIO) -> bytes:
    file.seek(_HEADER_BYTES)
    checksum = 0
    while block := file.read(1 << 20):
        checksum = zlib.crc32(block, checksum)
    return checksum.to_bytes(4)
