"""Collections, and searching one."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Path
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from app.api.dependencies import ServiceDep
from app.api.large_bodies import LargeBodyRoute
from app.api.schemas import Question
from app.corpus.export import export_blocks
from app.corpus.filters import Filters
from app.request_model import RequestModel

router = APIRouter(tags=["collections"], route_class=LargeBodyRoute)

ExistingCollection = Annotated[str, Path(openapi_examples={"demo": {"value": "demo"}})]
# Examples that write or delete keep away from the demo, and from `default`.
ChangedCollection = Annotated[str, Path(openapi_examples={"scratch": {"value": "scratch"}})]


class CollectionSummary(BaseModel):
    name: str
    documents: int


class CollectionList(BaseModel):
    collections: list[CollectionSummary]


class RetrieveRequest(RequestModel):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"query": "ethosuximide calcium channels", "collection": "demo", "top_k": 3}]}
    )

    query: Question
    collection: str | None = Field(None, description="By default `default`, or the only collection there is.")
    top_k: int = Field(10, ge=1, le=1000)
    filters: Filters | None = None


class RetrievedDocument(BaseModel):
    document_id: str
    title: str | None
    url: str | None
    score: float = Field(description="BM25: comparable within one response only.")
    metadata: dict[str, object]


class RetrieveResponse(BaseModel):
    hits: list[RetrievedDocument]


@router.post("/retrieve")
def retrieve(request: RetrieveRequest, service: ServiceDep) -> RetrieveResponse:
    """The documents that best match a query, among those that pass the filters."""
    hits = service.library.search(request.collection, request.query, request.top_k, request.filters)
    return RetrieveResponse(
        hits=[
            RetrievedDocument(
                document_id=hit.document.id,
                title=hit.document.title,
                url=hit.document.url,
                score=hit.score,
                metadata=dict(hit.document.metadata),
            )
            for hit in hits
        ]
    )


@router.get("/collections")
def list_collections(service: ServiceDep) -> CollectionList:
    found = service.library.collections()
    return CollectionList(collections=[CollectionSummary(name=each.name, documents=each.documents) for each in found])


@router.get("/collections/{name}")
def get_collection(name: ExistingCollection, service: ServiceDep) -> CollectionSummary:
    return CollectionSummary(name=name, documents=service.library.collection(name).documents)


@router.delete("/collections/{name}", status_code=204)
def delete_collection(name: ChangedCollection, service: ServiceDep) -> None:
    """Deletes the collection with all its documents."""
    service.library.delete_collection(name)


@router.get(
    "/collections/{name}/export",
    response_class=StreamingResponse,
    responses={200: {"content": {"application/x-ndjson": {}}}},
)
def export_collection(name: ExistingCollection, service: ServiceDep) -> StreamingResponse:
    """Every document as JSON Lines, which an import reads back unchanged."""
    service.library.collection(name)  # A 404 has to come before the stream starts.
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}.jsonl"}
    return StreamingResponse(export_blocks(service.library, name), media_type="application/x-ndjson", headers=headers)
