"""Following and cancelling jobs."""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import asdict
from datetime import datetime
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from app.api.dependencies import ServiceDep
from app.corpus.jobs.queue import Job, JobQueue, Status
from app.errors import Conflict, InvalidInput
from app.service import Service
from app.synthesis.files import FORMATS, FileFormat
from app.synthesis.job import KIND as PAIRS_JOB
from app.synthesis.journal import Journal

SKIPS_SHOWN = 1000


@asynccontextmanager
async def _resume_jobs(app: FastAPI) -> AsyncIterator[None]:
    app.state.service.jobs.start()
    yield
    app.state.service.jobs.stop()


router = APIRouter(prefix="/jobs", tags=["jobs"], lifespan=_resume_jobs)


class Skip(BaseModel):
    place: str
    cause: str


class ImportReport(BaseModel):
    records: int = Field(0, description="How many were read: the sum of the next five counts.")
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    deleted: int = 0
    skipped_count: int = 0
    renamed: int = Field(0, description="Documents named by a digest, because a different text holds their id.")
    skipped: list[Skip] = Field([], description=f"The first {SKIPS_SHOWN:,}. The job's result has them all.")


class PairsReport(BaseModel):
    documents: int = 0
    pairs: int = 0
    dropped: dict[str, int] = Field({}, description="The questions that were written and turned down, by reason.")


class JobError(BaseModel):
    code: str
    detail: str


class JobSummary(BaseModel):
    id: str
    kind: str
    collection: str
    status: Status
    progress: float = Field(description="From 0 to 1.")
    error: JobError | None
    created_at: datetime
    updated_at: datetime


class JobDetails(JobSummary):
    report: ImportReport | PairsReport


class JobList(BaseModel):
    jobs: list[JobSummary]


def describe(job: Job, queue: JobQueue) -> JobDetails:
    if job.kind == PAIRS_JOB:
        return JobDetails.model_validate(asdict(job) | {"report": PairsReport(**job.report)})
    skipped = list(islice(queue.skips(job.id), min(SKIPS_SHOWN, job.report.get("skipped_count", 0))))
    return JobDetails.model_validate(asdict(job) | {"report": job.report | {"skipped": skipped}})


def accepted(job: Job, service: Service, response: Response) -> JobDetails:
    response.headers["Location"] = f"/jobs/{job.id}"
    return describe(job, service.jobs.queue)


@router.get("")
def list_jobs(service: ServiceDep, limit: Annotated[int, Query(ge=1, le=1000)] = 100) -> JobList:
    """Newest first."""
    return JobList.model_validate({"jobs": [asdict(job) for job in service.jobs.queue.latest(limit)]})


@router.get("/{id}")
def get_job(id: str, service: ServiceDep) -> JobDetails:
    return describe(service.jobs.queue.get(id), service.jobs.queue)


@router.delete("/{id}")
def cancel_job(id: str, service: ServiceDep) -> JobDetails:
    """Stops the job. What it has stored so far stays, and a finished job is left as it is."""
    return describe(service.jobs.queue.cancel(id), service.jobs.queue)


@router.get("/{id}/result", response_model=ImportReport)
def get_job_result(id: str, service: ServiceDep, format: FileFormat = "json") -> StreamingResponse:
    """A finished import's report, with every skipped file and record; or the pairs written, where `json` is SQuAD's."""
    job = service.jobs.queue.get(id)
    if not job.is_finished:
        raise Conflict("job_unfinished", f"The job is still {job.status}. GET /jobs/{id} shows its progress.")
    if job.kind == PAIRS_JOB:
        pieces = FORMATS[format].pieces(Journal(service.settings, job.id).harvests())
        headers = {"Content-Disposition": f"attachment; filename=pairs.{format}"}
        return StreamingResponse(pieces, media_type=FORMATS[format].media_type, headers=headers)
    if format != "json":
        raise InvalidInput("unknown_format", "An import's report comes only as json. Leave out `format`.")
    counts = ImportReport(**job.report).model_dump(exclude={"skipped"})
    return StreamingResponse(_report_pieces(counts, service.jobs.queue.skips(id)), media_type="application/json")


def _report_pieces(counts: dict[str, Any], skips: Iterator[dict[str, str]]) -> Iterator[str]:
    yield json.dumps(counts | {"skipped": []}).removesuffix("]}")
    separator = ""
    while some := list(islice(skips, SKIPS_SHOWN)):
        yield separator + json.dumps(some)[1:-1]
        separator = ", "
    yield "]}"
