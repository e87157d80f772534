"""Following, cancelling and deleting jobs."""

import operator
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from functools import reduce
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, FastAPI, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from app.api.dependencies import ServiceDep
from app.corpus.jobs.queue import JobQueue
from app.corpus.jobs.records import Job, Status
from app.errors import InvalidInput
from app.service import Service
from app.worker import KINDS

ROWS_SHOWN = 1000

if TYPE_CHECKING:
    Report = BaseModel
else:
    Report = reduce(operator.or_, (kind.report for kind in KINDS.values()))
_FORMATS_BY_KIND = "; ".join(f"{kind.name}: {', '.join(kind.formats)}" for kind in KINDS.values())
_RESULT_TYPES: dict[str, Any] = {each.media_type: {} for kind in KINDS.values() for each in kind.formats.values()}


@asynccontextmanager
async def _resume_jobs(app: FastAPI) -> AsyncIterator[None]:
    app.state.service.jobs.start()
    yield
    app.state.service.jobs.stop()


router = APIRouter(prefix="/jobs", tags=["jobs"], lifespan=_resume_jobs)


class JobError(BaseModel):
    code: str
    detail: str


class JobSummary(BaseModel):
    id: str
    kind: str
    collection: str
    status: Status
    progress: float = Field(description="From 0 to 1.")
    error: JobError | None = Field(description="Why it failed or, while unfinished, what it is waiting for.")
    created_at: datetime
    updated_at: datetime


class JobDetails(JobSummary):
    report: Report


class JobList(BaseModel):
    jobs: list[JobSummary]


def describe(job: Job, queue: JobQueue) -> JobDetails:
    kind = KINDS[job.kind]
    shown = {kind.rows_shown_as: list(islice(queue.rows(job.id), ROWS_SHOWN))} if kind.rows_shown_as else {}
    summary = JobSummary.model_validate(job, from_attributes=True)
    return JobDetails(**dict(summary), report=kind.report(**job.report | shown))


def accepted(job: Job, service: Service, response: Response) -> JobDetails:
    response.headers["Location"] = f"{service.settings.root_path.rstrip('/')}/jobs/{job.id}"
    return describe(job, service.jobs.queue)


@router.get("")
def list_jobs(service: ServiceDep, limit: Annotated[int, Query(ge=1, le=1000)] = 100) -> JobList:
    """Newest first."""
    return JobList.model_validate({"jobs": service.jobs.queue.latest(limit)}, from_attributes=True)


@router.get("/{id}")
def get_job(id: str, service: ServiceDep) -> JobDetails:
    return describe(service.jobs.queue.get(id), service.jobs.queue)


@router.delete("/{id}")
def cancel_job(id: str, service: ServiceDep) -> JobDetails:
    """Stops the job. What it has stored so far stays, and a finished job is left as it is."""
    return describe(service.jobs.queue.cancel(id), service.jobs.queue)


@router.get("/{id}/result", response_class=StreamingResponse, responses={200: {"content": _RESULT_TYPES}})
def get_job_result(
    id: str,
    service: ServiceDep,
    format: Annotated[str | None, Query(description=f"By kind, the default first. {_FORMATS_BY_KIND}.")] = None,
    limit: Annotated[int | None, Query(ge=1, le=10**9, description="Only the first rows, for a preview.")] = None,
) -> StreamingResponse:
    """The file that a finished job made. An import's is its report, with every skipped file and record."""
    job = service.jobs.queue.get_finished(id)
    kind = KINDS[job.kind]
    name = (format or next(iter(kind.formats))).strip().lower()
    if not (chosen := kind.formats.get(name)):
        raise InvalidInput("unknown_format", f"This job's result comes as: {', '.join(kind.formats)}.")
    headers = {"Content-Disposition": f"attachment; filename={kind.file_stem}.{name}"} if kind.file_stem else None
    rows = islice(service.jobs.queue.rows(id), limit)
    return StreamingResponse(chosen.pieces(job, rows), 200, headers, chosen.media_type)


@router.delete("/{id}/result", status_code=204)
def delete_job(id: str, service: ServiceDep) -> None:
    """Deletes a finished job with its result. The documents that it imported stay."""
    service.jobs.delete(id)
