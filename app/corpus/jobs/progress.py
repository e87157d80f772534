"""The fence: a job's work commits only while its writer still holds the job."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, insert, select, update

from app.corpus.jobs.records import UNFINISHED, Job, Superseded
from app.corpus.tables import job_rows, jobs


def save_progress(
    connection: Connection, job: Job, progress: float, report: Mapping[str, Any], rows: Sequence[Any] = ()
) -> None:
    """Appends `rows`, which may be any JSON, to the job's result. Call it in the transaction that holds the work
    itself, so that a resumed job does each step once."""
    if not change_job(connection, held(job), progress=min(progress, 0.99), report=report, error=None):
        raise Superseded
    if rows:
        first = connection.scalar(select(func.max(job_rows.c.number) + 1).filter_by(job_id=job.id)) or 0
        numbered = [{"job_id": job.id, "number": number, "value": row} for number, row in enumerate(rows, first)]
        connection.execute(insert(job_rows), numbered)


def held(job: Job) -> ColumnElement[bool]:
    same_claim = (jobs.c.attempt == job.attempt) & (jobs.c.holder == job.holder)
    return (jobs.c.id == job.id) & same_claim & jobs.c.status.in_(UNFINISHED)


def change_job(connection: Connection, which: ColumnElement[bool], **values: Any) -> bool:
    return bool(connection.execute(update(jobs).where(which).values(updated_at=time.time(), **values)).rowcount)
