"""The first half of the pipeline: analyse the question, select sentences, and read them."""

from collections.abc import Sequence

from app.answering.analysis import QuestionAnalyser
from app.answering.excerpts import excerpts_of, sentences_of, within_budget
from app.answering.reading import Reader
from app.answering.records import Candidate, Selection
from app.answering.reranking.shortlist import ANSWERS_RERANKED, Shortlist
from app.answering.selection import Selector
from app.corpus.documents import Document
from app.inference.catalogue import active_bundle
from app.inference.model import PairModel
from app.settings import Settings
from app.text.sentences import asking_part
from app.text.terminology import Terminology

# Cross-validated MRR stops rising here for snippets, and all but stops for retrieved abstracts.
READING_BUDGET_CHARACTERS = 2200


class Finder:
    def __init__(self, settings: Settings) -> None:
        self.bundles = {
            stage: active_bundle(stage, settings) for stage in ("terminology", "analyser", "selector", "reader")
        }
        self.terminology = Terminology(self.bundles["terminology"].file)
        self.analyser = QuestionAnalyser(self.bundles["analyser"], self.terminology)
        self.selector = Selector(self.bundles["selector"], settings, self.terminology)
        self.reader_model = PairModel(self.bundles["reader"], settings)
        self.reader = Reader(self.reader_model.encoder, self.reader_model.run)

    @property
    def fingerprints(self) -> dict[str, str]:
        return {stage: bundle.fingerprint for stage, bundle in self.bundles.items()}

    def select(self, question: str, documents: Sequence[Document]) -> Selection:
        """All of a long question finds the sentences, but only its asking part goes on to the reader."""
        asked = asking_part(question)
        expected = self.analyser.analyse(asked)
        return Selection(asked, expected, self.selector.rank(question, expected, sentences_of(documents)))

    def read(self, selection: Selection, characters: int = READING_BUDGET_CHARACTERS) -> list[Candidate]:
        chosen = within_budget(selection.sentences, characters)
        return self.reader.read(selection.question, excerpts_of(chosen))

    def shortlist(
        self, selection: Selection, candidates: Sequence[Candidate], size: int = ANSWERS_RERANKED
    ) -> Shortlist:
        return Shortlist(selection, candidates, size, self.analyser, self.terminology)
