"""Cutting a long text into stretches of about an abstract's length: the contexts of its pairs."""

from dataclasses import dataclass

from app.answering.records import Span
from app.corpus.documents import Document
from app.text.abbreviations import Abbreviation, find_abbreviations
from app.text.sentences import split_sentences

_SECTION_CHARACTERS = 2500


@dataclass(frozen=True, slots=True)
class Outline:
    """`spans` are the sentences too, and `defined` the abbreviations."""

    sentences: list[tuple[int, int]]
    spans: list[Span]
    sections: list[Span]
    defined: list[Abbreviation]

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
        return cls(sentences, spans, sections, find_abbreviations(document.text))

    def section_of(self, answer: Span) -> Span:
        return next(section for section in self.sections if answer.end <= section.end)
