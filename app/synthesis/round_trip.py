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
from app.synthesis.records import DESCRIPTION, Draft

AGREEMENT_F1 = 0.8
# SQuAD 2.0 taught this reader to refuse a question that only resembles its passage, as a garbled one does.
SCEPTIC = "tinyroberta-squad2"

# Their answers are verbs and descriptions, which a reader tuned on names cuts elsewhere.
_LOOSELY_BOUNDED = ("effect", "comparison", "definition", "means")

Extract = Callable[[str, Sequence[Document], int], list[Candidate]]
# The reader's score for a question, its answer and its context; or the reason to drop them.
Judge = Callable[[Draft, Span], float | str]


def extractor(bundle: Bundle, settings: Settings) -> Extract:
    model = PairModel(bundle, settings)
    reader = Reader(model.encoder, model.run)
    return lambda question, documents, top_k: reader.read(question, whole_documents(documents))[:top_k]


@dataclass(frozen=True)
class StrictJudge:
    """For pairs that people will read."""

    reader: Extract
    sceptic: Extract

    def __call__(self, draft: Draft, context: Span) -> float | str:
        best, f1 = _asked_back(self.sceptic, draft, context)
        if best is None or f1 < AGREEMENT_F1:
            return "round_trip"
        if best.margin < draft.least_margin:
            return "doubtful"
        best, f1 = _asked_back(self.reader, draft, context)
        agrees = f1 > 0 if draft.kind in _LOOSELY_BOUNDED else f1 >= AGREEMENT_F1
        return best.score if best and agrees else "round_trip"


@dataclass(frozen=True)
class LenientJudge:
    """For pairs to train on. Those that the reader doubts, or whose long answer it cuts short, teach it most."""

    reader: Extract

    def __call__(self, draft: Draft, context: Span) -> float | str:
        best, f1 = _asked_back(self.reader, draft, context)
        agrees = f1 > 0 if draft.answer_class == DESCRIPTION else f1 >= AGREEMENT_F1
        return best.score if best and agrees else "round_trip"


def _asked_back(extract: Extract, draft: Draft, context: Span) -> tuple[Candidate | None, float]:
    for best in extract(draft.question, [Document(context.document.id, context.quote)], 1):
        return best, squad_scores(best.span.quote, [draft.proposal.span.quote])["f1"]
    return None, 0.0
