"""Request bodies for the answering calls. Every example runs as it stands."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from app.answering.records import Query
from app.api.schemas import Question, RequestModel, Text
from app.corpus.documents import Document
from app.corpus.filters import Filters

MAX_PASSAGES = 10_000
MAX_BATCH = 1_000

TopK = Annotated[int, Field(ge=1, le=1_000)]
Name = Annotated[str, Field(max_length=1_000)]

EXAMPLE_QUESTION = "Which calcium channels does ethosuximide target?"
EXAMPLE: dict[str, Any] = {
    "question": EXAMPLE_QUESTION,
    "passages": [{"id": "p1", "text": "Ethosuximide blocks T-type calcium channels."}],
}


def with_example(example: dict[str, Any]) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [example]})


class Passage(RequestModel):
    id: Name | int | None = Field(None, description="Its position in the list, from 0, if left out.")
    text: Text
    title: Text | None = None
    metadata: dict[str, Any] = {}


Passages = Annotated[list[Passage], Field(max_length=MAX_PASSAGES)]


def documents_of(passages: list[Passage]) -> list[Document]:
    return [
        Document(str(index if passage.id is None else passage.id), passage.text, passage.title, passage.metadata)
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
    type: Literal["auto", "factoid"] = "auto"
    top_k: TopK = 5
    min_score: float | None = Field(
        None, ge=0, le=1, description="Leave it out for the default threshold; 0 returns every ranked candidate."
    )

    def query(self) -> Query:
        passages = None if self.passages is None else documents_of(self.passages)
        return Query(self.question, passages, self.collection, self.filters, self.top_k, self.min_score)


class BatchRequest(RequestModel):
    model_config = with_example({"questions": [EXAMPLE, {"question": EXAMPLE_QUESTION, "collection": "demo"}]})

    questions: list[AnswerRequest] = Field(max_length=MAX_BATCH)
