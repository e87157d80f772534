"""The records that a passage becomes on its way to question-answer pairs."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

from app.answering.records import Span
from app.corpus.documents import Document

Pruning = Literal["binary", "biomedical"]

CLOZE = "cloze"
RULES = "rules"
DESCRIPTION = "description"
WRITTEN = "written"
MAX_PAIRS = 1000


@dataclass(frozen=True, slots=True)
class Options:
    """`max_pairs` is for each passage. `generator` None is the one in use."""

    max_pairs: int = 5
    generator: str | None = None
    pruning: Pruning = "binary"
    seed: int = 0


@dataclass(frozen=True, slots=True)
class Proposal:
    """An answer in want of a question. `score` is the pruning's: a mean log probability."""

    span: Span
    answer_class: str
    score: float


@dataclass(frozen=True, slots=True)
class Draft:
    """A question before the filters. `kind` is its rule, or WRITTEN, and `fault` one found on the way.

    `least_margin` is how far above "no answer" a sceptical reader must put its answer.
    """

    question: str
    proposal: Proposal
    kind: str
    fault: str | None = None
    least_margin: float = 9.0

    @property
    def answer_class(self) -> str:
        return self.proposal.answer_class

    def faulted(self, fault: str) -> "Draft":
        return replace(self, fault=fault)


@dataclass(frozen=True, slots=True)
class Pair:
    """`score` is the reader's, for giving this answer when asked back."""

    question: str
    answer: Span
    context: Span
    score: float


@dataclass(frozen=True, slots=True)
class Harvest:
    """What a passage gave: every question tried is either in `pairs` or counted in `dropped`."""

    document: Document
    pairs: list[Pair] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
