"""Jobs in SQL: what was asked, how far it has got, and how it ended."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, insert, select, update

from app.corpus.database import Database
from app.corpus.tables import job_skips, jobs
from app.errors import MedspanError, NotFound

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
_UNFINISHED = ("queued", "running")
_SKIPS_PER_READ = 1000


@dataclass(frozen=True, slots=True)
class Job:
    id: str
    kind: str
    collection: str
    status: Status
    attempt: int
    options: dict[str, Any]
    progress: float
    report: dict[str, Any]
    error: dict[str, str] | None
    created_at: float
    updated_at: float

    @property
    def is_finished(self) -> bool:
        return self.status not in _UNFINISHED


class Superseded(Exception):
    """The job was cancelled, or another process has taken it up."""


class JobQueue:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, job_id: str, kind: str, collection: str, options: Mapping[str, Any]) -> Job:
        now = time.time()
        fresh = {"status": "queued", "attempt": 0, "progress": 0.0, "report": {}, "created_at": now, "updated_at": now}
        with self._database.writing() as connection:
            connection.execute(
                insert(jobs).values(id=job_id, kind=kind, collection=collection, options=options, **fresh)
            )
        return self.get(job_id)

    def get(self, job_id: str) -> Job:
        with self._database.reading() as connection:
            if row := connection.execute(select(jobs).filter_by(id=job_id)).first():
                return Job(*row)
        raise NotFound("job_not_found", f"There is no job {job_id[:80]!r}. GET /jobs lists them.")

    def latest(self, limit: int) -> list[Job]:
        with self._database.reading() as connection:
            return [
                Job(*row) for row in connection.execute(select(jobs).order_by(jobs.c.created_at.desc()).limit(limit))
            ]

    def oldest_unfinished(self) -> Job | None:
        query = select(jobs).where(jobs.c.status.in_(_UNFINISHED)).order_by(jobs.c.created_at).limit(1)
        with self._database.reading() as connection:
            return next((Job(*row) for row in connection.execute(query)), None)

    def claim(self, job: Job) -> Job | None:
        """From now on, whoever ran this job before can no longer write."""
        with self._database.writing() as connection:
            claimed = _change(connection, _held(job), status="running", attempt=job.attempt + 1)
        return self.get(job.id) if claimed else None

    def cancel(self, job_id: str) -> Job:
        """Nothing more is written once this returns. A finished job stays as it is."""
        with self._database.writing() as connection:
            _change(connection, (jobs.c.id == job_id) & jobs.c.status.in_(_UNFINISHED), status="cancelled")
        return self.get(job_id)

    def finish(self, job: Job, error: MedspanError | None = None) -> None:
        with self._database.writing() as connection:
            if error:
                _change(connection, _held(job), status="failed", error={"code": error.code, "detail": error.detail})
            else:
                _change(connection, _held(job), status="succeeded", progress=1.0)

    def skips(self, job_id: str) -> Iterator[dict[str, str]]:
        query = select(job_skips).filter_by(job_id=job_id).order_by(job_skips.c.number).limit(_SKIPS_PER_READ)
        last = -1
        while True:
            with self._database.reading() as connection:
                rows = connection.execute(query.where(job_skips.c.number > last)).all()
            yield from ({"place": row.place, "cause": row.cause} for row in rows)
            if len(rows) < _SKIPS_PER_READ:
                return
            last = rows[-1].number


def save_progress(connection: Connection, job: Job, progress: float, report: Mapping[str, Any]) -> None:
    """Call it in the transaction that holds the work itself, so that a resumed job does each step once."""
    if not _change(connection, _held(job), progress=progress, report=report):
        raise Superseded


def _held(job: Job) -> ColumnElement[bool]:
    return (jobs.c.id == job.id) & (jobs.c.attempt == job.attempt) & jobs.c.status.in_(_UNFINISHED)


def _change(connection: Connection, which: ColumnElement[bool], **values: Any) -> bool:
    return bool(connection.execute(update(jobs).where(which).values(updated_at=time.time(), **values)).rowcount)
