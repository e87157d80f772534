"""Evidence tables: the same questions, asked of each paper in turn."""

from fastapi import APIRouter, Response

from app.api.collections import ExistingCollection
from app.api.dependencies import ServiceDep
from app.api.jobs import JobDetails, accepted
from app.api.large_bodies import LargeBodyRoute
from app.tables.job import EVIDENCE_TABLE
from app.tables.plan import TablePlan

router = APIRouter(tags=["evidence tables"], route_class=LargeBodyRoute)


@router.post("/collections/{name}/evidence-tables", status_code=202)
def start_evidence_table(
    name: ExistingCollection, plan: TablePlan, response: Response, service: ServiceDep
) -> JobDetails:
    """Starts a job that writes a row for each matching paper. `GET /jobs/{id}/result` has it as CSV, xlsx or JSON."""
    service.library.collection(name)
    return accepted(service.jobs.submit(EVIDENCE_TABLE.name, name, plan.model_dump(mode="json")), service, response)
