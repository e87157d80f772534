"""Jobs in SQL: what was asked, how far it has got, and how it ended."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from app.corpus.database import Database
from app.corpus.tables import job_rows, jobs
from app.errors import MedspanError, NotFound

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
_UNFINISHED = ("queued", "running")
_ROWS_PER_READ = 200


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

    def save(self, job: Job, progress: float, report: Mapping[str, Any], rows: Sequence[Any] = ()) -> None:
        """`save_progress`, for a job whose only work is its rows."""
        with self._database.writing() as connection:
            save_progress(connection, job, progress, report, rows)

    def start_over(self, job: Job) -> None:
        with self._database.writing() as connection:
            save_progress(connection, job, 0.0, {})
            connection.execute(delete(job_rows).filter_by(job_id=job.id))

    def rows(self, job_id: str) -> Iterator[Any]:
        """In the order saved, holding no transaction open while the caller works."""
        query = select(job_rows).filter_by(job_id=job_id).order_by(job_rows.c.number).limit(_ROWS_PER_READ)
        last = -1
        while True:
            with self._database.reading() as connection:
                rows = connection.execute(query.where(job_rows.c.number > last)).all()
            yield from (row.value for row in rows)
            if len(rows) < _ROWS_PER_READ:
                return
            last = rows[-1].number


def save_progress(
    connection: Connection, job: Job, progress: float, report: Mapping[str, Any], rows: Sequence[Any] = ()
) -> None:
    """Appends `rows`, which may be any JSON, to the job's result. Call it in the transaction that holds the work
    itself, so that a resumed job does each step once."""
    if not _change(connection, _held(job), progress=min(progress, 0.99), report=report):
        raise Superseded
    if rows:
        first = connection.scalar(select(func.max(job_rows.c.number) + 1).filter_by(job_id=job.id)) or 0
        numbered = [{"job_id": job.id, "number": number, "value": row} for number, row in enumerate(rows, first)]
        connection.execute(insert(job_rows), numbered)


def _held(job: Job) -> ColumnElement[bool]:
    return (jobs.c.id == job.id) & (jobs.c.attempt == job.attempt) & jobs.c.status.in_(_UNFINISHED)


def _change(connection: Connection, which: ColumnElement[bool], **values: Any) -> bool:
    return bool(connection.execute(update(jobs).where(which).values(updated_at=time.time(), **values)).rowcount)
