"""Answering, whole or stage by stage. The handlers are synchronous, so they run on threads and not the event loop."""

from fastapi import APIRouter
from pydantic import BaseModel

from app.answering.responses import AnswerResponse, ExpectedType, Quote, RankedAnswer
from app.api.answer_requests import AnswerRequest, BatchRequest, PassagesRequest, RerankRequest, documents_of
from app.api.dependencies import ServiceDep
from app.api.large_bodies import LargeBodyRoute

router = APIRouter(tags=["answering"], route_class=LargeBodyRoute)


class BatchResponse(BaseModel):
    results: list[AnswerResponse]


class SelectResponse(BaseModel):
    sentences: list[Quote]


class ExtractResponse(BaseModel):
    candidates: list[Quote]


class ExplainedAnswer(RankedAnswer):
    features: dict[str, float]


class RerankResponse(BaseModel):
    expected_answer_type: ExpectedType
    answers: list[ExplainedAnswer]
    calibrated: bool


@router.post("/answer")
def answer(request: AnswerRequest, service: ServiceDep) -> AnswerResponse:
    """Answer a question from the `passages` given, or from a `collection`."""
    return AnswerResponse.of(service.answer(request.query()))


@router.post("/answer/batch")
def answer_batch(request: BatchRequest, service: ServiceDep) -> BatchResponse:
    """Answer several questions. The results are in order, and the same as from `/answer`."""
    results = service.answer_all([question.query() for question in request.questions])
    return BatchResponse(results=[AnswerResponse.of(result) for result in results])


@router.post("/select")
def select(request: PassagesRequest, service: ServiceDep) -> SelectResponse:
    """The sentences most likely to hold the answer."""
    sentences = service.answerer.select(request.question, documents_of(request.passages))
    return SelectResponse(sentences=[Quote.of(each.span, each.score) for each in sentences[: request.top_k]])


@router.post("/extract")
def extract(request: PassagesRequest, service: ServiceDep) -> ExtractResponse:
    """The reader's spans from every word of the passages, unmerged. Scores compare across passages."""
    candidates = service.answerer.extract(request.question, documents_of(request.passages), request.top_k)
    return ExtractResponse(candidates=[Quote.of(each.span, each.score) for each in candidates])


@router.post("/rerank")
def rerank(request: RerankRequest, service: ServiceDep) -> RerankResponse:
    """Merge and rank candidates from `/extract` or another system. One that no passage holds has no evidence."""
    offers = [candidate.offer() for candidate in request.candidates]
    result = service.answerer.rerank(request.question, documents_of(request.passages), offers)
    return RerankResponse(
        expected_answer_type=ExpectedType.of(result),
        answers=[ExplainedAnswer.of(each, features=each.features) for each in result.answers[: request.top_k]],
        calibrated=result.calibrated,
    )
