"""Where uploaded files wait for their job."""

import re
import shutil
import time
from pathlib import Path

from app.corpus.jobs.queue import JobQueue
from app.errors import NotFound
from app.settings import Settings

_ABANDONED_SECONDS = 24 * 3600
_LONGEST_NAME_BYTES = 200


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


def uploaded_files(folder: Path) -> list[Path]:
    if files := sorted(folder.glob("*/*")):
        return files
    raise NotFound("upload_missing", "The uploaded files are gone from the data folder. Upload them again.")


def remove_spent_uploads(settings: Settings, queue: JobQueue) -> None:
    for folder in settings.data_dir.glob("uploads/*"):
        try:
            spent = queue.get(folder.name).is_finished
        except NotFound:  # Still arriving, or cut off by a kill.
            spent = folder.exists() and time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS
        if spent:
            shutil.rmtree(folder, ignore_errors=True)
