"""The records that a question becomes on its way through the pipeline."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from app.corpus.documents import Document

if TYPE_CHECKING:
    from app.answering.analysis import ExpectedAnswerType
    from app.corpus.filters import Filters

FieldName = Literal["text", "title"]
Kind = Literal["factoid", "list", "yesno", "summary"]
Stance = Literal["supports", "opposes"]

MARGIN_SCALE = 4.0


@dataclass(frozen=True, slots=True)
class Query:
    """`min_score` None is the default threshold, and `kind` None is whichever the question's wording shows."""

    question: str
    passages: Sequence[Document] | None = None
    collection: str | None = None
    filters: "Filters | None" = None
    top_k: int = 5
    min_score: float | None = None
    kind: Kind | None = None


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

    @property
    def place(self) -> tuple[int, FieldName]:
        """Tells fields apart even where a request gives two passages the same id."""
        return id(self.document), self.field

    def between(self, start: int, end: int) -> "Span":
        return Span(self.document, self.field, start, end)


@dataclass(frozen=True, slots=True)
class Sentence:
    """`lead_in` is the earlier text that a reader needs to resolve "it" or "this drug". `position` counts through the
    document, title first; `document_rank` is the document's place among those given or retrieved."""

    span: Span
    lead_in: Span | None
    position: int
    document_rank: int
    score: float = 0.0

    @property
    def text(self) -> str:
        return f"{self.lead_in.quote} {self.span.quote}" if self.lead_in else self.span.quote

    def scored(self, score: float) -> "Sentence":
        return Sentence(self.span, self.lead_in, self.position, self.document_rank, score)

    def quoted_whole(self) -> "Candidate":
        return Candidate(self.span, self.span, 0.0, self.score)


@dataclass(frozen=True, slots=True)
class Selection:
    """`sentences` are all of the documents' sentences, best first."""

    question: str
    expected: "ExpectedAnswerType"
    sentences: Sequence[Sentence]


@dataclass(frozen=True, slots=True)
class Excerpt:
    """What the reader sees at once: spans of one document, joined by spaces. `relevance` is the selector's score."""

    spans: tuple[Span, ...]
    relevance: float = 0.0

    @property
    def text(self) -> str:
        return " ".join(span.quote for span in self.spans)


@dataclass(frozen=True, slots=True)
class Candidate:
    """A span that the reader proposes, inside the sentence `context`.

    `margin` is its logit above the reader's no-answer logit, which makes it comparable across passages. `stance` is
    for evidence on a yes/no question, and is relative to the answer given.
    """

    span: Span
    context: Span
    margin: float
    relevance: float = 0.0
    stance: Stance | None = None

    @property
    def score(self) -> float:
        """The margin on a scale from 0 to 1, with room to tell confident spans apart. It is not a probability."""
        return 1 / (1 + math.exp(-self.margin / MARGIN_SCALE))


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    score: float
    evidence: tuple[Candidate, ...]
    variants: tuple[str, ...] = ()
    features: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Result:
    """`nearest` holds the sentences that come closest, when there are no answers."""

    expected: "ExpectedAnswerType"
    answers: Sequence[Answer]
    calibrated: bool
    timings_ms: Mapping[str, float]
    kind: Kind = "factoid"
    nearest: Sequence[Candidate] = ()
