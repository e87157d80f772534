"""Writing question-answer pairs, for passages or as a job over a collection."""

from collections import Counter
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, BeforeValidator, Field

from app.api.answer_requests import Name, Passage, documents_of, with_example
from app.api.collections import ExistingCollection
from app.api.dependencies import ServiceDep
from app.api.jobs import JobDetails, accepted
from app.api.large_bodies import LargeBodyRoute
from app.errors import TooLarge
from app.request_model import RequestModel
from app.synthesis import job
from app.synthesis.files import rows_of
from app.synthesis.loading import find_generator
from app.synthesis.records import MAX_PAIRS, Options, Pruning

MAX_CHARACTERS = 500_000

_EXAMPLE_TEXT = (
    "Dabigatran is a direct thrombin inhibitor. Idarucizumab is a monoclonal antibody fragment that reverses the "
    "anticoagulant effect of dabigatran. Wilson disease is caused by mutations in the ATP7B gene."
)

router = APIRouter(tags=["synthesis"], route_class=LargeBodyRoute)


def _any_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


class _Options(RequestModel):
    max_pairs: int = Field(5, ge=1, le=MAX_PAIRS, description="For each passage.")
    generator: Name | None = Field(
        None, description="`rules`, `cloze`, or an installed bundle's name. By default the one in use."
    )
    pruning: Annotated[Pruning, BeforeValidator(_any_case)] = "binary"
    seed: int = Field(0, ge=0, le=2**53)

    def options(self) -> Options:
        return Options(self.max_pairs, self.generator, self.pruning, self.seed)


class GenerateRequest(_Options):
    model_config = with_example({"passages": [{"id": "p1", "text": _EXAMPLE_TEXT}], "generator": "cloze"})

    passages: list[Passage] = Field(max_length=1_000, fail_fast=True)


class PairsJobRequest(_Options):
    model_config = with_example({"max_pairs": 3, "generator": "cloze"})

    limit: int | None = Field(None, ge=1, le=10**9, description="Stop after this many documents.")


class GeneratedPair(BaseModel):
    """Offsets count code points: `text[start:end] == answer`."""

    question: str
    answer: str
    document_id: str
    start: int
    end: int
    score: float = Field(description="The reader's score for this answer to this question. Not a probability.")


class GenerateResponse(BaseModel):
    pairs: list[GeneratedPair]
    dropped: dict[str, int] = Field(description="The questions that were written and turned down, by reason.")


@router.post("/generate-qa")
def generate_qa(request: GenerateRequest, service: ServiceDep) -> GenerateResponse:
    """Write pairs from the passages. While the generator downloads, it is a 503 with progress and `Retry-After`."""
    if sum(len(passage.text) for passage in request.passages) > MAX_CHARACTERS:
        raise TooLarge(
            "too_much_text",
            f"The passages hold over {MAX_CHARACTERS:,} characters. Import them, and POST /collections/NAME/qa-pairs.",
        )
    synthesiser = service.synthesisers.get(request.generator, patient=False)
    harvests = list(synthesiser.harvest_all(documents_of(request.passages), request.options()))
    return GenerateResponse(
        pairs=[GeneratedPair(**row) for harvest in harvests for row in rows_of(harvest)],
        dropped=dict(sum((harvest.dropped for harvest in harvests), Counter[str]()).most_common()),
    )


@router.post("/collections/{name}/qa-pairs", status_code=202)
def start_pairs_job(
    name: ExistingCollection, request: PairsJobRequest, response: Response, service: ServiceDep
) -> JobDetails:
    """Starts a job that writes pairs from every document. `GET /jobs/{id}/result` has them."""
    service.library.collection(name)
    find_generator(request.generator, service.settings)
    options = {"pairs": asdict(request.options()), "limit": request.limit}
    return accepted(service.jobs.submit(job.KIND, name, options), service, response)
