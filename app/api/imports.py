"""Starting an import, from uploaded files or from PubMed."""

import shutil
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import ConfigDict, Field

from app.api.collections import ChangedCollection
from app.api.dependencies import ServiceDep
from app.api.jobs import JobDetails, accepted
from app.api.schemas import Question
from app.api.uploads import receive_files
from app.corpus.columns import parse_columns
from app.corpus.jobs.runner import new_job_id
from app.corpus.jobs.uploads import upload_folder
from app.corpus.store import check_name
from app.request_model import RequestModel

_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
_UPLOAD = {"type": "object", "properties": {"file": _FILES}, "required": ["file"]}

router = APIRouter(prefix="/collections/{name}", tags=["imports"])


class PubMedImportRequest(RequestModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"query": "ethosuximide AND 2020[dp]", "limit": 20}]})

    query: Question = Field(description="As typed into PubMed. It is sent to NCBI.")
    limit: int | None = Field(None, ge=1, le=10**9, description="Stop after this many records.")


@router.post(
    "/imports",
    status_code=202,
    openapi_extra={"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _UPLOAD}}}},
)
async def import_files(
    name: ChangedCollection,
    request: Request,
    response: Response,
    service: ServiceDep,
    column: Annotated[list[str], Query(default_factory=list, description="FIELD=NAME, such as `text=Summary`.")],
) -> JobDetails:
    """Starts a job that imports the files, creating the collection if need be."""
    check_name(name)
    options = {"columns": parse_columns(column)}
    job_id = new_job_id()
    folder = upload_folder(service.settings, job_id)
    try:
        await receive_files(request, folder, service.settings.max_upload_mb)
        job = await run_in_threadpool(service.jobs.submit, "import", name, options, job_id)
    except Exception:
        await run_in_threadpool(shutil.rmtree, folder, ignore_errors=True)
        raise
    return await run_in_threadpool(accepted, job, service, response)


@router.post("/pubmed-imports", status_code=202)
def import_from_pubmed(
    name: ChangedCollection, request: PubMedImportRequest, response: Response, service: ServiceDep
) -> JobDetails:
    """Starts a job that downloads the papers matching a PubMed query."""
    return accepted(service.jobs.submit("pubmed-import", name, request.model_dump()), service, response)
