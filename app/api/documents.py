"""The documents of a collection."""

from typing import Annotated, Any, Self

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, ConfigDict, Field, model_validator

from app.api.collections import ChangedCollection, ExistingCollection
from app.api.dependencies import ServiceDep
from app.api.large_bodies import LargeBodyRoute
from app.api.schemas import Text
from app.corpus.documents import Document, Part
from app.corpus.export import as_json
from app.corpus.formats.records import document_id
from app.corpus.library import Counts
from app.corpus.storable import LONGEST_ID
from app.request_model import RequestModel

MAX_DOCUMENTS = 100_000
_EXAMPLE: dict[str, Any] = {
    "id": "note-1",
    "title": "Opioid overdose",
    "text": "Naloxone reverses opioid overdose.",
    "metadata": {"year": 2024},
}

router = APIRouter(prefix="/collections/{name}/documents", tags=["documents"], route_class=LargeBodyRoute)


class DocumentPart(RequestModel):
    """A page or section. It runs from `start` to the next part."""

    start: int = Field(ge=0)
    page: int | None = None
    section: Text | None = None


class NewDocument(RequestModel):
    id: Annotated[str, Field(min_length=1, max_length=LONGEST_ID)] | int | None = Field(
        None, description="By default the metadata's `pmid`, else its `doi`, else a digest of the content."
    )
    title: Text | None = None
    text: Text
    metadata: dict[str, Any] | None = None
    parts: list[DocumentPart] = Field(default_factory=list, fail_fast=True)

    @model_validator(mode="after")
    def _is_readable(self) -> Self:
        if not self.text.strip() and not (self.title or "").strip():
            raise ValueError("a document needs a text or a title")
        starts = [part.start for part in self.parts]
        if starts != sorted(starts) or max(starts, default=0) > len(self.text):
            raise ValueError("parts must start inside the text, in order")
        return self

    def to_document(self) -> Document:
        metadata = self.metadata or {}
        parts = tuple(Part(part.start, part.page, part.section) for part in self.parts)
        name = document_id(self.title, self.text, metadata) if self.id is None else str(self.id)
        return Document(name, self.text, self.title, metadata, parts)


class UpsertRequest(RequestModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"documents": [_EXAMPLE]}]})

    documents: list[NewDocument] = Field(max_length=MAX_DOCUMENTS, fail_fast=True)


class StoredDocument(BaseModel):
    id: str
    title: str | None
    text: str
    metadata: dict[str, Any]
    parts: list[Part]


class DocumentPage(BaseModel):
    documents: list[StoredDocument]
    total: int
    offset: int
    limit: int


@router.post("")
def upsert_documents(name: ChangedCollection, request: UpsertRequest, service: ServiceDep) -> Counts:
    """Adds or replaces documents by id, creating the collection. All or nothing; durable and searchable on return."""
    return service.library.upsert(name, [document.to_document() for document in request.documents])


@router.get("")
def list_documents(
    name: ExistingCollection,
    service: ServiceDep,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    offset: Annotated[int, Query(ge=0, le=10**12)] = 0,
) -> DocumentPage:
    """A page of documents, in order of id."""
    documents = [StoredDocument(**as_json(document)) for document in service.library.page(name, limit, offset)]
    total = service.library.collection(name).documents
    return DocumentPage(documents=documents, total=total, offset=offset, limit=limit)


@router.get("/{id:path}")
def get_document(
    name: ExistingCollection,
    id: Annotated[str, Path(openapi_examples={"sample": {"value": "sample-ethosuximide"}})],
    service: ServiceDep,
) -> StoredDocument:
    """A paper is found by its PMID or its DOI."""
    return StoredDocument(**as_json(service.library.get(name, id)))


@router.delete("/{id:path}", status_code=204)
def delete_document(
    name: ChangedCollection,
    id: Annotated[str, Path(openapi_examples={"note": {"value": _EXAMPLE["id"]}})],
    service: ServiceDep,
) -> None:
    service.library.delete(name, id)
