"""Asking a question back: a pair stands only if a reader finds the same answer in the whole context."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from app.answering.excerpts import whole_documents
from app.answering.reading import Reader
from app.answering.records import Candidate, Span
from app.corpus.documents import Document
from app.evaluation.metrics import squad_scores
from app.inference.bundle import Bundle
from app.inference.model import PairModel
from app.settings import Settings
from app.synthesis.records import DESCRIPTION, Proposal

AGREEMENT_F1 = 0.8
# SQuAD 2.0 taught this reader to refuse a question that only resembles its passage, as a garbled one does.
SCEPTIC = "tinyroberta-squad2"

_SCEPTICS_LEAST_MARGIN = 9.0

Extract = Callable[[str, Sequence[Document], int], list[Candidate]]
# The reader's score for a question, its answer and its context; or the reason to drop them.
Judge = Callable[[str, Proposal, Span], float | str]


def extractor(bundle: Bundle, settings: Settings) -> Extract:
    model = PairModel(bundle, settings)
    reader = Reader(model.encoder, model.run)
    return lambda question, documents, top_k: reader.read(question, whole_documents(documents))[:top_k]


@dataclass(frozen=True)
class StrictJudge:
    """For pairs that people will read."""

    reader: Extract
    sceptic: Extract

    def __call__(self, question: str, proposal: Proposal, context: Span) -> float | str:
        best, f1 = _asked_back(self.sceptic, question, proposal, context)
        if best is None or f1 < AGREEMENT_F1:
            return "round_trip"
        if best.margin < _SCEPTICS_LEAST_MARGIN:
            return "doubtful"
        best, f1 = _asked_back(self.reader, question, proposal, context)
        return best.score if best and f1 >= AGREEMENT_F1 else "round_trip"


@dataclass(frozen=True)
class LenientJudge:
    """For pairs to train on. Those that the reader doubts, or whose long answer it cuts short, teach it most."""

    reader: Extract

    def __call__(self, question: str, proposal: Proposal, context: Span) -> float | str:
        best, f1 = _asked_back(self.reader, question, proposal, context)
        agrees = f1 > 0 if proposal.answer_class == DESCRIPTION else f1 >= AGREEMENT_F1
        return best.score if best and agrees else "round_trip"


def _asked_back(extract: Extract, question: str, proposal: Proposal, context: Span) -> tuple[Candidate | None, float]:
    for best in extract(question, [Document(context.document.id, context.quote)], 1):
        return best, squad_scores(best.span.quote, [proposal.span.quote])["f1"]
    return None, 0.0
