"""Asking a question back: a pair stands only if a reader finds the same answer."""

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
from app.synthesis.sections import Outline

AGREEMENT_F1 = 0.8
# SQuAD 2.0 taught this reader to refuse a question that only resembles its passage, as a garbled one does.
SCEPTIC = "tinyroberta-squad2"

# Their answers are verbs and descriptions, which a reader tuned on names cuts elsewhere.
_LOOSELY_BOUNDED = ("effect", "comparison", "definition", "means")

Extract = Callable[[str, Sequence[Document], int], list[Candidate]]
# The reader's score for a draft's answer, or the reason to drop it.
Judge = Callable[[Draft, Outline], float | str]


def extractor(bundle: Bundle, settings: Settings) -> Extract:
    model = PairModel(bundle, settings)
    reader = Reader(model.encoder, model.run)
    return lambda question, documents, top_k: reader.read(question, whole_documents(documents))[:top_k]


@dataclass(frozen=True)
class StrictJudge:
    """For pairs that people will read."""

    reader: Extract
    sceptic: Extract

    def __call__(self, draft: Draft, outline: Outline) -> float | str:
        """The sentence first, which costs a seventh of its section. Rival answers are for the sceptic to find."""
        answer = draft.proposal.span
        found = _found(self.reader, draft, outline.sentence_of(answer), loosely=draft.kind in _LOOSELY_BOUNDED)
        if not found or not (confirmed := _found(self.sceptic, draft, outline.section_of(answer))):
            return "round_trip"
        return found.score if confirmed.margin >= draft.least_margin else "doubtful"


@dataclass(frozen=True)
class LenientJudge:
    """For pairs to train on. Those that the reader doubts, or whose long answer it cuts short, teach it most."""

    reader: Extract

    def __call__(self, draft: Draft, outline: Outline) -> float | str:
        context = outline.section_of(draft.proposal.span)
        found = _found(self.reader, draft, context, loosely=draft.answer_class == DESCRIPTION)
        return found.score if found else "round_trip"


def _found(extract: Extract, draft: Draft, context: Span, *, loosely: bool = False) -> Candidate | None:
    """The reader's best answer, if it is the draft's. `loosely`, any shared word will do."""
    for best in extract(draft.question, [Document(context.document.id, context.quote)], 1):
        f1 = squad_scores(best.span.quote, [draft.proposal.span.quote])["f1"]
        if f1 >= AGREEMENT_F1 or (loosely and f1 > 0):
            return best
    return None
