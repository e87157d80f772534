"""Request bodies for the answering calls. Every example runs as it stands."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field
from pydantic_core import to_json

from app.answering.records import FieldName, Kind, Query
from app.answering.reranking.offered import Offer
from app.api.schemas import Question, Text
from app.corpus.documents import Document
from app.corpus.filters import Filters
from app.request_model import RequestModel

MAX_PASSAGES = 10_000
MAX_PASSAGE_CHARACTERS = 10_000_000
MAX_METADATA_BYTES = 1_000_000
MAX_BATCH = 1_000
MAX_CANDIDATES = 1_000

TopK = Annotated[int, Field(ge=1, le=1_000)]
Name = Annotated[str, Field(max_length=1_000)]

EXAMPLE_QUESTION = "Which calcium channels does ethosuximide target?"
EXAMPLE: dict[str, Any] = {
    "question": EXAMPLE_QUESTION,
    "passages": [{"id": "p1", "text": "Ethosuximide blocks T-type calcium channels."}],
}


def with_example(example: dict[str, Any]) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [example]})


def _returnable(metadata: dict[str, Any]) -> dict[str, Any]:
    """It comes back with each piece of evidence, which a lone surrogate would make fail."""
    if len(to_json(metadata)) > MAX_METADATA_BYTES:
        raise ValueError(f"it may hold {MAX_METADATA_BYTES:,} bytes")
    return metadata


class Passage(RequestModel):
    id: Name | int | None = Field(None, description="Its position in the list, from 0, if left out.")
    text: Text
    title: Text | None = None
    metadata: Annotated[dict[str, Any], AfterValidator(_returnable)] | None = None


def _within_limit(passages: list[Passage]) -> list[Passage]:
    if sum(len(each.text) + len(each.title or "") for each in passages) > MAX_PASSAGE_CHARACTERS:
        raise ValueError(f"they may hold {MAX_PASSAGE_CHARACTERS:,} characters in all; put more in a collection")
    return passages


Passages = Annotated[list[Passage], Field(max_length=MAX_PASSAGES, fail_fast=True), AfterValidator(_within_limit)]


def documents_of(passages: list[Passage]) -> list[Document]:
    return [
        Document(str(index if passage.id is None else passage.id), passage.text, passage.title, passage.metadata or {})
        for index, passage in enumerate(passages)
    ]


class PassagesRequest(RequestModel):
    model_config = with_example(EXAMPLE)

    question: Question
    passages: Passages
    top_k: TopK = 5


class AnswerRequest(RequestModel):
    model_config = with_example(EXAMPLE)

    question: Question
    passages: Passages | None = None
    collection: Name | None = Field(None, description="With no passages either: `default`, or the only collection.")
    filters: Filters | None = None
    type: Literal["auto", Kind] = "auto"
    top_k: TopK = 5
    min_score: float | None = Field(
        None, ge=0, le=1, description="Leave it out for the default threshold; 0 returns every ranked candidate."
    )

    def query(self) -> Query:
        passages = None if self.passages is None else documents_of(self.passages)
        kind = None if self.type == "auto" else self.type
        return Query(self.question, passages, self.collection, self.filters, self.top_k, self.min_score, kind)


class BatchRequest(RequestModel):
    model_config = with_example({"questions": [EXAMPLE, {"question": EXAMPLE_QUESTION, "collection": "demo"}]})

    questions: list[AnswerRequest] = Field(max_length=MAX_BATCH, fail_fast=True)


class OfferedCandidate(RequestModel):
    quote: str = Field(max_length=1_000, pattern=r"\S")
    score: float = Field(description="Higher is better: a probability, a logit or a count.")
    document_id: Name | int | None = None
    field: FieldName = "text"
    start: int | None = Field(None, ge=0)
    end: int | None = None

    def offer(self) -> Offer:
        document_id = None if self.document_id is None else str(self.document_id)
        return Offer(self.quote, self.score, document_id, self.field, self.start)


class RerankRequest(PassagesRequest):
    model_config = with_example(
        {
            **EXAMPLE,
            "candidates": [{"quote": "Ethosuximide", "score": 0.5}, {"quote": "T-type calcium channels", "score": 0.4}],
        }
    )

    candidates: list[OfferedCandidate] = Field(max_length=MAX_CANDIDATES, fail_fast=True)
    top_k: TopK = Field(MAX_CANDIDATES, description="By default, all.")
