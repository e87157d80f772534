"""The selector stage: ranking sentences by how likely they are to hold the answer.

A selector's bundle has a scorer, a graph from `features` (a column for each name in the manifest) to `probabilities`.
It may also have a cross-encoder, whose `logits` for the best few sentences by BM25 become two more features.
If the manifest names a scheme of `answer_types`, the cross-encoder reads text marked by it.
"""

import json
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from app.answering.analysis import ExpectedAnswerType
from app.answering.lexical import best_first, match, shortlist
from app.answering.records import Sentence
from app.answering.sentence_features import sentence_features
from app.answering.term_table import TermTable
from app.answering.type_marks import marked_by_own_typing
from app.inference.bundle import GRAPH_FILE, Bundle
from app.inference.model import PairModel
from app.inference.scorer import FeatureScorer
from app.inference.sessions import CPU
from app.settings import Settings
from app.text.terminology import Terminology

RARITIES_FILE = "rarities.json"

# The logit of a sentence that leaves the tokenizer no tokens, such as a zero-width space.
_NOTHING_READ = -10.0


def rank_sentences(question: str, sentences: Sequence[Sentence]) -> list[Sentence]:
    """By BM25 alone."""
    return _ranked(sentences, match(question, sentences).bm25)


def cross_encoder_logits(model: PairModel, question: str, sentences: Sequence[str]) -> NDArray[np.float32]:
    """A sentence that needs several windows takes its best one's."""
    read = model.encoder.read(model.run, question, sentences)
    best = (max((logits[0] for logits, *_ in read[each][1]), default=_NOTHING_READ) for each in sentences)
    return np.fromiter(best, np.float32)


class Selector:
    def __init__(self, bundle: Bundle, settings: Settings, terminology: Terminology) -> None:
        self.bundle = bundle
        self._terminology = terminology
        self._cross_encoder = PairModel(bundle, settings) if GRAPH_FILE in bundle.manifest.checksums else None
        self.provider = self._cross_encoder.provider if self._cross_encoder else CPU
        self.precision = self._cross_encoder.precision if self._cross_encoder else "fp32"
        self._scorer = FeatureScorer(bundle)
        self.table = TermTable(json.loads(bundle.file(RARITIES_FILE).read_bytes()), terminology)

    def rank(self, question: str, expected: ExpectedAnswerType, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Every sentence, best first, with a score from 0 to 1. `sentences` come in reading order."""
        if not sentences:
            return []
        if self._cross_encoder is None:
            return _ranked(sentences, self._score(question, expected, sentences))
        bm25 = match(question, sentences).bm25
        places = shortlist(bm25, self.bundle.manifest.config["shortlist"])
        chosen = [sentences[at] for at in places]
        shown = question, [sentence.text for sentence in chosen]
        if scheme := self.bundle.manifest.config.get("answer_types"):
            shown = marked_by_own_typing(scheme, *shown, expected, self._terminology)
        read = self._score(question, expected, chosen, cross_encoder_logits(self._cross_encoder, *shown))
        # The rest follow in the order of BM25.
        scores = read.min() * bm25 / (bm25.max() + 1)
        scores[places] = read
        return _ranked(sentences, scores)

    def _score(
        self, question: str, expected: ExpectedAnswerType, sentences: Sequence[Sentence], logits: NDArray | None = None
    ) -> NDArray[np.float32]:
        return self._scorer.score_columns(sentence_features(question, expected, sentences, self.table, logits))


def _ranked(sentences: Sequence[Sentence], scores: NDArray) -> list[Sentence]:
    return [sentences[at].scored(float(scores[at])) for at in best_first(scores)]
