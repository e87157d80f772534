"""Cutting documents into sentences, and joining the chosen ones into excerpts for the reader."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from app.answering.records import Excerpt, Sentence, Span
from app.corpus.documents import Document
from app.text.sentences import MAX_SENTENCE_CHARACTERS, refers_back, split_sentences

_MAX_EXCERPT_CHARACTERS = 1200
# Copies with different neighbours make different excerpts, so without a limit they could make any amount of reading.
_MOST_COPIES = 200


def fields_of(document: Document) -> list[Span]:
    spans = [Span(document, "title", 0, len(document.title or "")), Span(document, "text", 0, len(document.text))]
    return [span for span in spans if span.end]


def sentences_of(documents: Sequence[Document]) -> list[Sentence]:
    sentences = []
    for rank, document in enumerate(documents):
        spans = [field.between(*at) for field in fields_of(document) for at in split_sentences(field.source)]
        for position, span in enumerate(spans):
            previous = spans[position - 1] if position else None
            needs_lead_in = previous is not None and (refers_back(span.quote) or _runs_on(previous))
            sentences.append(Sentence(span, previous if needs_lead_in else None, position, rank))
    return sentences


def _runs_on(piece: Span) -> bool:
    return piece.end - piece.start >= MAX_SENTENCE_CHARACTERS // 2 and piece.quote[-1] not in ".!?"


def within_budget(ranked: Iterable[Sentence], characters: int, cost_of_each: int = 0) -> list[Sentence]:
    """The leading sentences. A repeated one is read only once, so its copies are free and become evidence too."""
    chosen: list[Sentence] = []
    seen: set[str] = set()
    for sentence in ranked:
        if (text := sentence.text) in seen:
            if len(chosen) - len(seen) < _MOST_COPIES:
                chosen.append(sentence)
        elif characters > 0:
            characters -= len(text) + cost_of_each
            seen.add(text)
            chosen.append(sentence)
    return chosen


def excerpts_of(sentences: Iterable[Sentence]) -> list[Excerpt]:
    """Neighbouring sentences are read together, which gives them context and spares repeating the question."""
    excerpts: list[Excerpt] = []
    ordered = sorted(sentences, key=lambda sentence: (sentence.document_rank, sentence.position))
    for _, of_document in groupby(ordered, key=lambda sentence: sentence.document_rank):
        last_position = None
        for sentence in of_document:
            spans = (sentence.lead_in, sentence.span) if sentence.lead_in else (sentence.span,)
            excerpt = Excerpt(spans, sentence.score)
            if last_position is not None and (unread := sentence.position - last_position) <= len(spans):
                joined = Excerpt(excerpts[-1].spans + spans[-unread:], max(excerpts[-1].relevance, sentence.score))
                if len(joined.text) <= _MAX_EXCERPT_CHARACTERS:
                    excerpts.pop()
                    excerpt = joined
            excerpts.append(excerpt)
            last_position = sentence.position
    return excerpts


def whole_documents(documents: Sequence[Document]) -> list[Excerpt]:
    """Every sentence, each document as one excerpt."""
    by_document = groupby(sentences_of(documents), key=lambda sentence: sentence.document_rank)
    return [Excerpt(tuple(sentence.span for sentence in sentences)) for _, sentences in by_document]
