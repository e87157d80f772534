"""Cutting a long text into stretches of about an abstract's length: the contexts of its pairs."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from app.answering.records import Span
from app.corpus.documents import Document
from app.synthesis.prompts import Cue, cue_at
from app.text.abbreviations import Abbreviation, find_abbreviations
from app.text.sentences import split_sentences

_SECTION_CHARACTERS = 2500


@dataclass(frozen=True, slots=True)
class Outline:
    """`sentences` are the offsets of `spans`. `long_forms` has the first meaning of each abbreviation in `defined`."""

    sentences: list[tuple[int, int]]
    spans: list[Span]
    sections: list[Span]
    defined: list[Abbreviation]
    long_forms: dict[str, str]

    @classmethod
    def of(cls, document: Document) -> "Outline":
        sentences = split_sentences(document.text)
        # Sections of equal length, so that the last is not a stray sentence.
        length = len(document.text) / (len(document.text) // _SECTION_CHARACTERS + 1)
        bounds: dict[int, tuple[int, int]] = {}
        for start, end in sentences:
            number = int(start // length)
            bounds[number] = (bounds[number][0] if number in bounds else start, end)
        spans, sections = ([Span(document, "text", *each) for each in own] for own in (sentences, bounds.values()))
        defined = find_abbreviations(document.text)
        long_forms = {each.short: " ".join(each.long.split()) for each in reversed(defined)}
        return cls(sentences, spans, sections, defined, long_forms)

    def sentence_of(self, answer: Span) -> Span:
        return _holding(self.spans, answer)

    def section_of(self, answer: Span) -> Span:
        return _holding(self.sections, answer)

    def cue(self, answer: Span, context: Sequence[int]) -> Cue:
        return cue_at(answer.source, self.sentences, answer.start, answer.end, context)


def _holding(stretches: Sequence[Span], answer: Span) -> Span:
    return stretches[bisect_left(stretches, answer.end, key=lambda each: each.end)]
