"""Where uploaded files wait for their job: in the data folder, or in SQL when other hosts share the store."""

import os
import re
import shutil
import time
from contextlib import AbstractContextManager, suppress
from itertools import count
from pathlib import Path

from sqlalchemy import Connection, delete, insert, select

from app.corpus.database import Database
from app.corpus.disk import disk_full, file_lock, is_full
from app.corpus.jobs.queue import JobQueue
from app.corpus.jobs.records import UNFINISHED, Job
from app.corpus.tables import job_files, jobs
from app.errors import NotFound
from app.settings import Settings

_ABANDONED_SECONDS = 24 * 3600
_LONGEST_NAME_BYTES = 200
_BLOCK_BYTES = 1 << 20


def upload_folder(settings: Settings, job_id: str) -> Path:
    return settings.data_dir / "uploads" / job_id


def new_upload_path(folder: Path, number: int, given_name: str) -> Path:
    """Keeps the name, which reports cite and whose suffix helps choose a reader, but none of the folders before it."""
    name = re.sub(r'[\x00-\x1f:*?"<>|]', "_", re.split(r"[/\\]", given_name)[-1])
    name = name.encode(errors="replace")[-_LONGEST_NAME_BYTES:].decode(errors="ignore").strip(". ")
    # A folder each, as two files may have one name.
    path = folder / f"{number:06}" / (name or "upload")
    path.parent.mkdir(parents=True)
    return path


def store_uploads(settings: Settings, job_id: str, connection: Connection) -> None:
    folder, numbers = upload_folder(settings, job_id), count()
    for path in sorted(folder.glob("*/*")):
        row = {"job_id": job_id, "path": path.relative_to(folder).as_posix()}
        with path.open("rb") as file:
            for _ in range(0, path.stat().st_size or 1, _BLOCK_BYTES):
                connection.execute(insert(job_files), row | {"number": next(numbers), "block": file.read(_BLOCK_BYTES)})


def uploaded_files(settings: Settings, database: Database, job: Job) -> list[Path]:
    """Those in SQL are first copied to a folder that is this attempt's alone."""
    fetched = upload_folder(settings, f"{job.id}.{job.holder}")
    try:
        _fetch(database, job, fetched)
    except OSError as error:
        if is_full(settings.data_dir, error):
            raise disk_full(settings.data_dir) from error
        raise
    if files := sorted(fetched.glob("*/*")) or sorted(upload_folder(settings, job.id).glob("*/*")):
        return files
    raise NotFound("upload_missing", "The uploaded files are gone from the data folder. Upload them again.")


def _fetch(database: Database, job: Job, folder: Path) -> None:
    paths: dict[str, Path] = {}
    query = select(job_files).filter_by(job_id=job.id).order_by(job_files.c.number)
    with database.reading() as connection:
        for row in connection.execute(query.execution_options(yield_per=4)):
            if row.path not in paths:
                paths[row.path] = new_upload_path(folder, len(paths), row.path)
            with paths[row.path].open("ab") as file:
                file.write(row.block)


def uploads_kept(settings: Settings, wait_seconds: float) -> AbstractContextManager[None]:
    """Nobody else removes an upload meanwhile. Raises TimeoutError."""
    return file_lock(settings.data_dir / "uploads.lock", wait_seconds)


def abandon_upload(settings: Settings, job_id: str) -> None:
    """Its job is deleted, so only its age can tell it from an upload that is still arriving."""
    with suppress(FileNotFoundError):
        os.utime(upload_folder(settings, job_id), (0, 0))


def remove_spent_uploads(settings: Settings, database: Database) -> None:
    for folder in settings.data_dir.glob("uploads/*"):
        job_id, _, holder = folder.name.partition(".")
        try:
            job = JobQueue(database).get(job_id)
            spent = job.is_finished or holder not in ("", job.holder)
        except NotFound:  # Still arriving, cut off by a kill, or deleted.
            spent = bool(holder) or (folder.exists() and time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS)
        if spent:
            with suppress(TimeoutError), uploads_kept(settings, 0):
                shutil.rmtree(folder, ignore_errors=True)
    has_files = jobs.c.id.in_(select(job_files.c.job_id))
    with database.reading() as connection:
        finished = connection.scalars(select(jobs.c.id).where(has_files, jobs.c.status.not_in(UNFINISHED))).all()
    for job_id in finished:
        with database.writing() as connection:
            connection.execute(delete(job_files).filter_by(job_id=job_id))
