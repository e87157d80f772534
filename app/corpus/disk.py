"""Locks and failures in the data folder."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from app.errors import DiskFull

_AS_GOOD_AS_FULL_BYTES = 1 << 20


@contextmanager
def file_lock(path: Path, wait_seconds: float) -> Iterator[None]:
    """The system frees it when its holder dies. Raises TimeoutError."""
    lock = FileLock(path)
    try:
        lock.acquire(wait_seconds, poll_interval=0.01)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise disk_full(path.parent) from error
        raise
    try:
        yield
    finally:
        lock.release()


def is_full(folder: Path, error: BaseException) -> bool:
    """SQLite and tantivy pass on the system's error only as text, and not always that."""
    named = any(os.strerror(number) in str(error) for number in (errno.ENOSPC, errno.EDQUOT))
    return named or (folder.exists() and shutil.disk_usage(folder).free < _AS_GOOD_AS_FULL_BYTES)


def disk_full(place: object) -> DiskFull:
    return DiskFull("disk_full", f"The disk that holds {place} is full. What was stored is safe: free space and retry.")
