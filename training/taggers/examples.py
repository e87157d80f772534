"""Sentences with every word tagged as part of an answer or not."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from app.corpus.documents import Document
from app.evaluation.datasets import LabelledQuestion
from app.inference.pairs import PairEncoder
from app.inference.runners import Row
from app.synthesis.tags import NONE, first_tokens, tags_of
from app.text.words import word_offsets
from training.answer_places import answer_places, sentences

IGNORED = -100

Answers = dict[str, list[tuple[int, int]]]


@dataclass(frozen=True, slots=True)
class TaggedRow:
    """A tag for each token of the row. All but a word's first token are IGNORED."""

    row: Row
    tags: list[int]


def answers_by_sentence(questions: Sequence[LabelledQuestion], articles: Iterable[Document] = ()) -> Answers:
    """Every sentence of the passages, with the answers in it.

    Snippets are chosen for holding an answer. The rest of the cited `articles` shows what nobody asks about.
    """
    answers: Answers = {}
    for question in questions:
        for sentence in (each for passage in question.passages for each in sentences(passage.text)):
            answers.setdefault(sentence, [])
        for place in answer_places(question):
            start, end = place.sentence
            answers[place.text[start:end]].append((place.start - start, place.end - start))
    quoted: dict[str, list[str]] = {}
    for passage in (passage for question in questions for passage in question.passages):
        quoted.setdefault(passage.metadata.get("pmid", ""), []).append(passage.text)
    for article in articles:
        if snippets := quoted.get(article.metadata.get("pmid", article.id)):
            for sentence in sentences(article.text):
                if not any(_overlap(sentence, snippet) for snippet in snippets):
                    answers.setdefault(sentence, [])
    return answers


def _overlap(one: str, other: str) -> bool:
    """By their middles, since a snippet may lack a section label or stop short."""
    return any(a[max(len(a) // 2 - 15, 0) : len(a) // 2 + 15] in b for a, b in ((one, other), (other, one)))


def tagged_rows(answers: Answers, encoder: PairEncoder) -> list[TaggedRow]:
    """Of answers that overlap, the first is tagged."""
    rows = []
    for (sentence, spans), windows in zip(answers.items(), encoder.windows("", list(answers)), strict=True):
        if not windows:
            continue
        words = word_offsets(sentence)
        word_tags = [NONE] * len(words)
        for start, end in spans:
            inside = [index for index, (first, last) in enumerate(words) if first < end and start < last]
            if all(word_tags[index] == NONE for index in inside):
                word_tags[inside[0] : inside[-1] + 1] = tags_of(len(inside))
        tags = [IGNORED] * len(windows[0].row.token_ids)
        for token, tag in zip(first_tokens(windows[0], words), word_tags, strict=False):
            tags[token] = tag
        rows.append(TaggedRow(windows[0].row, tags))
    return rows
