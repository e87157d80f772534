"""A question's leading answers, and what the reranker's features need to know about them together."""

import math
from collections.abc import Sequence

from app.answering.analysis import QuestionAnalyser
from app.answering.pooling import pool
from app.answering.records import Candidate, Selection
from app.answering.variants import group_variants
from app.text.abbreviations import find_abbreviations
from app.text.terminology import Terminology
from app.text.terms import search_terms

ANSWERS_RERANKED = 30
SENTENCES_CONSULTED = 60

_JOINS_TO_SPACES = str.maketrans("-/(),", "     ")


class Shortlist:
    """`candidates` come best first. `groups` holds the places in `answers` of the wordings of each distinct thing."""

    def __init__(
        self,
        selection: Selection,
        candidates: Sequence[Candidate],
        size: int,
        analyser: QuestionAnalyser,
        terminology: Terminology,
    ) -> None:
        self.question, self.expected = selection.question, selection.expected
        self.analyser, self.terminology = analyser, terminology
        self.question_terms = frozenset(search_terms(selection.question))
        self.sentences = list(dict.fromkeys(each.span.quote for each in selection.sentences[:SENTENCES_CONSULTED]))
        self.lower_sentences = [sentence.lower() for sentence in self.sentences]

        self.answers = pool(candidates)[:size]
        total = sum(answer.score for answer in self.answers)
        self.shares = [answer.score / total for answer in self.answers]
        self.words = [answer.text.lower().translate(_JOINS_TO_SPACES).split() for answer in self.answers]
        # With a space on both sides, `in` tests for containing whole words.
        self.padded = [f" {' '.join(words)} " for words in self.words]

        # A definition often opens the abstract, far from the sentence with the answer.
        sources = dict.fromkeys(answer.evidence[0].span.source for answer in self.answers)
        texts = [selection.question, *self.sentences, *sources]
        self.abbreviations = [found for text in texts for found in find_abbreviations(text)]
        self.groups = group_variants([answer.text for answer in self.answers], self.abbreviations, terminology)
        self.group_of = {member: group for group in self.groups for member in group}

        self.best_margin = candidates[0].margin if candidates else 0.0
        self._margins: dict[object, list[float]] = {}
        for candidate in candidates:
            self._margins.setdefault(_sentence_key(candidate), []).append(candidate.margin)
        self._terms: dict[str, frozenset[str]] = {}

    def terms(self, text: str) -> frozenset[str]:
        if text not in self._terms:
            self._terms[text] = frozenset(search_terms(text))
        return self._terms[text]

    def probability(self, candidate: Candidate) -> float:
        """The reader's probability for the span, among those of its sentence and "no answer"."""
        return math.exp(candidate.margin) / (1 + sum(map(math.exp, self._margins[_sentence_key(candidate)])))

    def best_margin_beside(self, candidate: Candidate) -> float:
        return self._margins[_sentence_key(candidate)][0]


def _sentence_key(candidate: Candidate) -> object:
    return candidate.context.place, candidate.context.start
