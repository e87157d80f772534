"""A question's leading answers, and what the reranker's features need to know about them together."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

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
        self.terminology = terminology
        self.terms = cache(lambda text: frozenset(search_terms(text)))
        self.question_terms = self.terms(selection.question)
        self.sentences = list(dict.fromkeys(each.span.quote for each in selection.sentences[:SENTENCES_CONSULTED]))
        self.lower_sentences = [sentence.lower() for sentence in self.sentences]

        self.answers = pool(candidates)[:size]
        total = sum(answer.score for answer in self.answers)
        self.shares = [answer.score / total for answer in self.answers]
        wordings = [answer.text for answer in self.answers]
        self.answer_terms = [self.terms(text) for text in wordings]
        self.lexical_cosines = analyser.similarities(self.expected.lexical, wordings)
        self.words = [tuple(text.lower().translate(_JOINS_TO_SPACES).split()) for text in wordings]
        self.share_by_start, self.share_by_end = (self._shares_by(edge) for edge in (slice(1), slice(-1, None)))
        # With a space on both sides, `in` tests for containing whole words.
        self.padded = [f" {' '.join(words)} " for words in self.words]

        # A definition often opens the abstract, far from the sentence with the answer.
        sources = dict.fromkeys(answer.evidence[0].span.source for answer in self.answers)
        texts, defined_in = [selection.question, *self.sentences, *sources], cache(find_abbreviations)
        abbreviations = [found for text in texts for found in defined_in(text)]
        self.short_forms = {found.short for found in abbreviations}
        self.long_forms = {found.long.lower() for found in abbreviations}
        self.groups = group_variants(wordings, abbreviations, terminology)
        self.group_of = {member: group for group in self.groups for member in group}

        self.best_margin = candidates[0].margin if candidates else 0.0
        self._margins: dict[object, list[float]] = {}
        for candidate in candidates:
            self._margins.setdefault(_sentence_key(candidate), []).append(candidate.margin)
        self._odds = {key: 1 + sum(map(math.exp, margins)) for key, margins in self._margins.items()}

    def _shares_by(self, edge: slice) -> dict[tuple[str, ...], float]:
        shares: dict[tuple[str, ...], float] = defaultdict(float)
        for words, share in zip(self.words, self.shares, strict=True):
            shares[words[edge]] += share
        return shares

    def probability(self, candidate: Candidate) -> float:
        """The reader's probability for the span, among those of its sentence and "no answer"."""
        return math.exp(candidate.margin) / self._odds[_sentence_key(candidate)]

    def best_margin_beside(self, candidate: Candidate) -> float:
        return self._margins[_sentence_key(candidate)][0]


def _sentence_key(candidate: Candidate) -> object:
    return candidate.context.place, candidate.context.start
