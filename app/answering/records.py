"""The records that a question becomes on its way through the pipeline."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from app.corpus.documents import Document

FieldName = Literal["text", "title"]


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of one field of a document, in code points."""

    document: Document
    field: FieldName
    start: int
    end: int

    @property
    def source(self) -> str:
        return (self.document.title or "") if self.field == "title" else self.document.text

    @property
    def quote(self) -> str:
        return self.source[self.start : self.end]


@dataclass(frozen=True, slots=True)
class Evidence:
    span: Span
    context: Span


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    score: float
    evidence: tuple[Evidence, ...]
    variants: tuple[str, ...] = ()
    features: Mapping[str, float] = field(default_factory=dict)
