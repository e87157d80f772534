"""Labelled questions as the rows that the reader will see when serving, with every mention of the answer marked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from app.answering.excerpts import excerpts_of, sentences_of, within_budget
from app.answering.selection import rank_sentences
from app.evaluation.datasets import LabelledQuestion
from app.inference.pairs import PairEncoder, Window
from app.inference.runners import Row
from app.text.abbreviations import find_abbreviations
from app.text.terminology import Terminology
from training.annotation import AnswerMention, exact_mentions, find_mentions

MAX_ANSWER_TOKENS = 48
_CHARACTERS_PER_QUESTION = 4000


@dataclass(frozen=True)
class LabelledRow:
    """The text is tokens `first` up to `stop`. An answer is its first and last token."""

    row: Row
    first: int
    stop: int
    answers: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Example:
    """One question. With no answer in any row it teaches refusal if `unanswerable`, and otherwise has no label."""

    rows: tuple[LabelledRow, ...]
    unanswerable: bool

    @property
    def labelled(self) -> bool:
        return self.unanswerable or any(row.answers for row in self.rows)

    def with_answers_only(self) -> "Example":
        return Example(tuple(row for row in self.rows if row.answers), self.unanswerable)


def make_examples(
    questions: Iterable[LabelledQuestion], encoder: PairEncoder, terminology: Terminology | None = None
) -> list[Example]:
    """With a `terminology`, variants of the answer are marked as well as its exact mentions."""
    examples = (_example(question, encoder, terminology) for question in questions if question.kind != "yesno")
    return [example for example in examples if example.rows]


def _example(question: LabelledQuestion, encoder: PairEncoder, terminology: Terminology | None) -> Example:
    gold = question.synonyms if question.kind == "factoid" else ()
    defined = [found for each in question.passages for found in find_abbreviations(each.text)] if terminology else []

    def mentions(text: str) -> list[AnswerMention]:
        return find_mentions(gold, text, terminology, defined) if gold and terminology else exact_mentions(gold, text)

    texts = _texts(question, mentions)
    rows = []
    for text, windows in zip(texts, encoder.windows(question.text, texts), strict=True):
        rows += [label_window(window, mentions(text)) for window in windows]
    return Example(tuple(rows), question.unanswerable)


def _texts(question: LabelledQuestion, mentions: Callable[[str], list[AnswerMention]]) -> list[str]:
    ranked = rank_sentences(question.text, sentences_of(question.passages))
    # In a long paper the sentence with the answer may rank low, and the question would be wasted.
    with_answer = next((sentence for sentence in ranked if mentions(sentence.span.quote)), None)
    ranked.sort(key=lambda sentence: sentence is not with_answer)
    return list(dict.fromkeys(each.text for each in excerpts_of(within_budget(ranked, _CHARACTERS_PER_QUESTION))))


def label_window(window: Window, mentions: Sequence[AnswerMention]) -> LabelledRow:
    starts, ends = window.offsets.T
    answers = []
    for mention in mentions:
        first = int(np.searchsorted(ends, mention.start, side="right"))
        last = int(np.searchsorted(starts, mention.end, side="left")) - 1
        if starts[0] <= mention.start and mention.end <= ends[-1] and 0 <= last - first < MAX_ANSWER_TOKENS:
            answers.append((window.first + first, window.first + last))
    return LabelledRow(window.row, window.first, window.first + len(starts), tuple(answers))
