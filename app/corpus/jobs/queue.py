"""Jobs in SQL: what was asked, who holds it, how far it has got, and how it ended."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any
from uuid import uuid4

from sqlalchemy import ColumnElement, Connection, Executable, delete, exists, insert, select

from app.corpus.database import Database
from app.corpus.jobs.progress import change_job, held, save_progress
from app.corpus.jobs.records import IMPORT_KINDS, UNFINISHED, Job
from app.corpus.tables import job_rows, jobs
from app.errors import Conflict, MedspanError, NotFound

_ROWS_PER_READ = 200


class JobQueue:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self,
        job_id: str,
        kind: str,
        collection: str,
        options: Mapping[str, Any],
        attach: Callable[[Connection], None] | None = None,
    ) -> Job:
        """What `attach` writes commits with the job."""
        with self._database.writing() as connection:
            now = self._database.now(connection)
            asked = {"id": job_id, "kind": kind, "collection": collection, "options": options, "created_at": now}
            fresh = {"status": "queued", "attempt": 0, "progress": 0.0, "report": {}, "updated_at": now}
            connection.execute(insert(jobs).values(asked | fresh))
            if attach:
                attach(connection)
            return Job(*connection.execute(select(jobs).filter_by(id=job_id)).one())

    def get(self, job_id: str) -> Job:
        if found := self._select(select(jobs).filter_by(id=job_id)):
            return found[0]
        raise NotFound("job_not_found", f"There is no job {job_id[:80]!r}. GET /jobs lists them.")

    def get_finished(self, job_id: str) -> Job:
        if not (job := self.get(job_id)).is_finished:
            raise Conflict("job_unfinished", f"The job is still {job.status}. GET /jobs/{job_id} shows its progress.")
        return job

    def latest(self, limit: int) -> list[Job]:
        return self._select(select(jobs).order_by(jobs.c.created_at.desc()).limit(limit))

    def next_waiting(self, imports: bool) -> Job | None:
        """The oldest job of that sort that nobody holds, and that follows no unfinished import into its collection."""
        earlier = jobs.alias()
        follows_an_import = exists().where(
            earlier.c.status.in_(UNFINISHED),
            earlier.c.created_at < jobs.c.created_at,
            earlier.c.collection == jobs.c.collection,
            earlier.c.kind.in_(IMPORT_KINDS),
        )
        is_import = jobs.c.kind.in_(IMPORT_KINDS)
        query = select(jobs).where(jobs.c.status.in_(UNFINISHED), is_import if imports else ~is_import)
        with self._database.reading() as connection:
            if self._database.is_shared:  # Otherwise the asker has the lane's file lock, so any holder is dead.
                query = query.where(jobs.c.lease_until <= self._database.now(connection))
            row = connection.execute(query.where(~follows_an_import).order_by(jobs.c.created_at).limit(1)).first()
        return Job(*row) if row else None

    def claim(self, job: Job, lease_seconds: float = 0) -> Job | None:
        """From now on, whoever ran this job before can no longer write. Of several who try at once, one wins."""
        taken = {"status": "running", "attempt": job.attempt + 1, "holder": uuid4().hex}
        claimed = self._change(held(job), lease_seconds, **taken) and self.get(job.id)
        return claimed if claimed and claimed.holder == taken["holder"] else None

    def renew(self, job: Job, lease_seconds: float) -> None:
        self._change(held(job), lease_seconds)

    def release(self, job: Job) -> None:
        self._change(held(job), 0, status="queued", holder=None)

    def note_delay(self, job: Job, cause: MedspanError) -> None:
        """Shown as the job's `error` until it next makes progress."""
        self._change(held(job), error=_as_json(cause))

    def cancel(self, job_id: str) -> Job:
        """Nothing more is written once this returns. A finished job stays as it is."""
        unfinished = (jobs.c.id == job_id) & jobs.c.status.in_(UNFINISHED)
        self._change(unfinished, status="cancelled", error=None)
        return self.get(job_id)

    def delete(self, job: Job) -> None:
        """With its rows."""
        with self._database.writing() as connection:
            connection.execute(delete(jobs).filter_by(id=job.id))

    def finish(self, job: Job, error: MedspanError | None = None) -> None:
        if error:
            self._change(held(job), status="failed", error=_as_json(error))
        else:
            self._change(held(job), status="succeeded", progress=1.0, error=None)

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
                self.get(job_id)  # Raises if it was deleted meanwhile, or a part would pass for the whole.
                return
            last = rows[-1].number

    def _select(self, query: Executable) -> list[Job]:
        with self._database.reading() as connection:
            return [Job(*row) for row in connection.execute(query)]

    def _change(self, which: ColumnElement[bool], lease_seconds: float | None = None, **values: Any) -> bool:
        with self._database.writing() as connection:
            if lease_seconds is not None:
                values["lease_until"] = self._database.now(connection) + lease_seconds
            return change_job(connection, which, **values)


def _as_json(error: MedspanError) -> dict[str, str]:
    return {"code": error.code, "detail": error.detail}
