"""What each sentence says to a yes/no question.

A judge's graph takes `input_ids`, `token_type_ids` and `attention_mask` for a question and a sentence, and gives three
`logits`: for yes, for no, and for a sentence that is silent on the question.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.answering.excerpts import within_budget
from app.answering.records import Selection, Sentence
from app.inference.model import PairModel
from app.text.terms import search_terms

# Each sentence is a row of its own, which repeats the question and costs a step of the decoder.
READING_BUDGET_CHARACTERS = 1800
_ROW_COST_CHARACTERS = 90
# The selector looks for facts anywhere, but a study gives its verdict at the end.
_CLOSING_SENTENCES, _CLOSING_BONUS = 2, 2.5
_SHORTEST_STUDY_SENTENCES = 4
# A sentence that matches the question only through its lead-in seldom adds to it.
_BORROWED_MATCH = 0.3
TAKES_A_SIDE = 0.5


@dataclass(frozen=True, slots=True)
class Reading:
    """The chances that the sentence says yes and no. What is left is the chance that it says neither."""

    sentence: Sentence
    yes: float
    no: float

    @property
    def speaks(self) -> float:
        return self.yes + self.no

    @property
    def side(self) -> bool | None:
        """Whether it says yes, if it says either."""
        return self.yes >= self.no if max(self.yes, self.no) >= TAKES_A_SIDE else None


def sentences_to_read(selection: Selection) -> list[Sentence]:
    asked = frozenset(search_terms(selection.question))
    sizes = Counter(sentence.document_rank for sentence in selection.sentences)

    def promise(sentence: Sentence) -> float:
        size = sizes[sentence.document_rank]
        closes = size >= _SHORTEST_STUDY_SENTENCES and sentence.position >= size - _CLOSING_SENTENCES
        borrows = sentence.lead_in and asked.isdisjoint(search_terms(sentence.span.quote))
        return sentence.score * (_CLOSING_BONUS if closes else 1) * (_BORROWED_MATCH if borrows else 1)

    ranked = sorted(selection.sentences, key=promise, reverse=True)
    return within_budget(ranked, READING_BUDGET_CHARACTERS, len(selection.question) + _ROW_COST_CHARACTERS)


def read_stances(model: PairModel, question: str, sentences: Sequence[Sentence]) -> list[Reading]:
    """A sentence that needs several windows takes the least silent one's."""
    read = model.encoder.read(model.run, question, [sentence.text for sentence in sentences])
    readings = []
    for sentence in sentences:
        if outputs := read[sentence.text][1]:
            logits = np.array([each[0] for each in outputs], np.float64)
            chances = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
            yes, no, _ = chances[chances[:, 2].argmin()].tolist()
            readings.append(Reading(sentence, yes, no))
    return _without_echoes(readings)


def _without_echoes(readings: Sequence[Reading]) -> list[Reading]:
    """A sentence read with its lead-in takes on the lead-in's stance, and one finding would count twice."""
    sides = {each.sentence.span.quote: each.side for each in readings if not each.sentence.lead_in}
    return [
        each
        for each in readings
        if each.side is None or not each.sentence.lead_in or each.side != sides.get(each.sentence.lead_in.quote)
    ]
