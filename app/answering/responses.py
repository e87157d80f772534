"""Results in their public JSON form, which the API and `medspan ask --json` share."""

from typing import Any, Self

from pydantic import BaseModel, Field

from app.answering.records import Answer, Candidate, FieldName, Kind, Result, Span, Stance


def _only_if_known() -> Any:
    return Field(None, exclude_if=lambda value: value is None)


class Quote(BaseModel):
    """Offsets count code points: `field[start:end] == quote`."""

    document_id: str
    field: FieldName
    quote: str
    start: int
    end: int
    score: float

    @classmethod
    def of(cls, span: Span, score: float) -> Self:
        return cls(**_place(span), score=score)


class Evidence(BaseModel):
    """Offsets count code points: `field[start:end] == quote`. `context` is the sentence around the quote."""

    document_id: str
    title: str | None
    url: str | None
    metadata: dict[str, Any]
    field: FieldName
    quote: str
    start: int
    end: int
    context: str
    context_start: int
    page: int | None = _only_if_known()
    section: str | None = _only_if_known()
    stance: Stance | None = _only_if_known()

    @classmethod
    def of(cls, candidate: Candidate) -> Self:
        span, document = candidate.span, candidate.span.document
        part = document.part_at(span.start) if span.field == "text" else None
        return cls(
            **_place(span),
            title=document.title,
            url=document.url,
            metadata=dict(document.metadata),
            context=candidate.context.quote,
            context_start=candidate.context.start,
            page=part.page if part else None,
            section=part.section if part else None,
            stance=candidate.stance,
        )


class RankedAnswer(BaseModel):
    text: str
    score: float
    variants: list[str]
    evidence: list[Evidence]

    @classmethod
    def of(cls, answer: Answer, **more: Any) -> Self:
        evidence = [Evidence.of(candidate) for candidate in answer.evidence]
        return cls(text=answer.text, score=answer.score, variants=list(answer.variants), evidence=evidence, **more)


class ExpectedType(BaseModel):
    coarse: str = Field(description="A TREC class: entity, numeric, human, location, description or abbreviation.")
    semantic_group: str | None = Field(description="A UMLS semantic group, such as CHEM or DISO.")
    lexical: str | None = Field(description="The question's own words for the kind of answer.")

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls.model_validate(result.expected, from_attributes=True)


class AnswerResponse(BaseModel):
    type: Kind
    expected_answer_type: ExpectedType
    answers: list[RankedAnswer] = Field(description="Best first. Empty means that the text doesn't say.")
    nearest: list[Evidence] = Field(description="With no answers: the sentences that come closest.")
    calibrated: bool = Field(description="Whether each score is the probability that its answer is right.")
    timings_ms: dict[str, float]

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(
            type=result.kind,
            expected_answer_type=ExpectedType.of(result),
            answers=[RankedAnswer.of(answer) for answer in result.answers],
            nearest=[Evidence.of(sentence) for sentence in result.nearest],
            calibrated=result.calibrated,
            timings_ms={stage: round(time, 1) for stage, time in result.timings_ms.items()},
        )


def _place(span: Span) -> dict[str, Any]:
    return {
        "document_id": span.document.id,
        "field": span.field,
        "quote": span.quote,
        "start": span.start,
        "end": span.end,
    }
